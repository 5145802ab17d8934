#include "schedule/formats/yaml_reader.hpp"

#include <fmt/core.h>

#include <map>
#include <sstream>

#include "core/yaml.hpp"
#include "schedule/formats/yaml_rounds.hpp"
#include "schedule/limits.hpp"
#include "schedule/product.hpp"
#include "schedule/program.hpp"
#include "schedule/streams.hpp"
#include "schedule/uneven.hpp"

namespace collsim {
namespace {

// Errors and listings print a range as output[0, 6), which is not even YAML within braces.
void refuse_printed_ranges(const std::string& text, const std::string& path) {
  std::istringstream lines(text);
  Location where{path, 1};
  for (std::string line; std::getline(lines, line); ++where.line)
    for (const std::string& buffer : all_names<Buffer>()) {
      const size_t name = line.find(buffer + '[');
      if (name >= line.find('#')) continue;
      std::istringstream bounds(line.substr(name + buffer.size() + 1));
      Range range;
      if (char separator = 0; bounds >> range.begin >> separator >> range.end)
        throw InputError(where, fmt::format("write this range as '{} {}:{}'", buffer, range.begin, range.end));
    }
}

Value parse_document(const std::string& text, const std::string& path) {
  try {
    return nest_dotted_keys(parse_yaml(text, {path}, most_schedule_values));
  } catch (const InputError&) {
    refuse_printed_ranges(text, path);
    throw;
  }
}

Type<Count> elements() { return {"elements", parse_position}; }

struct RingStepsKeys : RingSteps {
  void declare(Keys& keys) {
    keys.add("steps", steps, elements(), "How many there are");
    keys.add("slices", slices, as::list_of(elements()), "That each hop sends in one of them, on each channel");
  }
};

RingSteps parse_ring_steps(const Value& value) {
  RingSteps alike = read_record<RingStepsKeys>(value);
  if (alike.steps > Count{1} << 40 ||
      std::ranges::any_of(alike.slices, [](Count slice) { return slice > Count{1} << 32; }))
    value.fail("the steps are too many, or their slices too large");
  return alike;
}

struct StreamKeys : Stream {
  void declare(Keys& keys) {
    keys.add("window", window, as::integer(1, 1024), "Slices in flight on a hop");
    keys.add("exchange", is_exchange, as::flag(), "Whether its sends all take the longest latency of any");
    keys.add("steps", steps, as::list_of(map_like<RingStepsKeys>(parse_ring_steps)), "Of a ring");
    keys.add("width", width, elements(), "What a ring carries of the vector, or of each block");
    keys.add("blocks", blocks, as::list_of(elements()), "Where the block of each of a ring's ranks starts");
  }
};

Stream parse_stream(const Value& value) {
  Stream stream = read_record<StreamKeys>(value);
  if (stream.is_exchange && stream.is_ring())
    value.fail("a stream is an 'exchange', or a ring with 'steps', but not both");
  return stream;
}

void set_uneven_blocks(Call& call, const Value& written) {
  const auto matrix = as::list_of(as::list_of(as::count())).parse(written);
  const auto fits = [&](const std::vector<Count>& row) {
    return std::ssize(row) == call.ranks && std::ranges::max(row) <= max_payload / call.element / call.ranks;
  };
  if (!call.definition().has_block_per_pair() || std::ssize(matrix) != call.ranks || !std::ranges::all_of(matrix, fits))
    written.fail("'blocks' is for an alltoall, with a row for each rank and in it the elements for each");
  call.uneven = std::make_shared<UnevenBlocks>(uneven_blocks(matrix));
}

class DocumentReader {
 public:
  explicit DocumentReader(std::span<const Transport> transports) : transports_(transports) {}

  Schedule read(const Value& document) {
    Keys keys;
    add_format_key(keys);
    keys.add("element", element_, as::size(), "The size of one element");
    Schedule schedule = document.find("steps") ? read_program(document, keys) : read_call(document, keys);
    schedule.namer = [lines = std::make_shared<std::vector<int>>(std::move(lines_))](OpId op) {
      const int line = lines->at(op);
      return fmt::format("the {} line {}", line > 0 ? "operation on" : "round before", std::abs(line));
    };
    return schedule;
  }

 private:
  // `keys` are those that stand beside the call's own.
  Schedule read_call(const Value& written, Keys keys) {
    Schedule schedule{.library = library_};
    Call& call = schedule.call;
    bool in_place = false;
    RankCounts counts;
    ProductSpec product;
    int64_t seed = 0;
    Ordering ordering = Ordering::rounds;
    std::vector<Value> rounds;
    keys.add("collective", call.collective, as::collective(), "What the schedule must compute");
    keys.add("ranks", call.ranks, as::integer(1, max_ranks), "How many take part");
    keys.add("count", call.count, elements(), "The count argument of the library's call");
    keys.add("blocks", std::ignore, as::unread(), "Of an alltoall whose blocks differ");
    keys.add("counts", counts.listed, as::list_of(as::count()), "The elements of each rank's block, where they differ");
    keys.add("root", call.root, as::integer(0, max_ranks - 1),
             "The rank at which a broadcast or a scatter starts, or a reduce or a gather ends");
    keys.add("in_place", in_place, as::flag(), "Whether the input and the output share their memory");
    keys.add("scratch", schedule.scratch_count, elements(), "The length of each rank's scratch buffer");
    keys.add("library", schedule.library, as::choice<Library>("library"),
             "The library whose algorithms and software costs apply");
    product.declare(keys);
    keys.add("seed", seed, as::count(), "Of a product's zero tiles and random owners");
    keys.add("streams", schedule.streams, as::list_of(map_like<StreamKeys>(parse_stream)),
             "Pipelines that are stored once");
    keys.add("order", ordering, as::choice<Ordering>("order"), "What orders the operations");
    keys.add("rounds", rounds, as::list_of(as::unread()), "The operations, round by round");
    keys.read(written);
    call.element = checked_element(written);

    for (const char* key : {"collective", "ranks", "rounds"})
      if (!written.find(key)) written.fail(fmt::format("a schedule needs '{}'", key));
    using enum Collective;
    if (!written.find("count") && !counts.is_given() && call.collective != custom && call.collective != barrier &&
        call.collective != summa)
      written.fail("a schedule needs 'count', the number of elements that its ranges are parts of");
    if (call.root >= call.ranks) written.find("root")->fail_expecting("one of the ranks");
    if (call.count > max_payload / call.element / blocks_in_size(call.collective, call.ranks))
      written.find("count")->fail("a buffer may hold at most " + to_string(max_payload));
    if (product.grid && product.grid->size() > call.ranks) written.find("ranks")->fail_expecting("the grid's or more");
    product.settle_shape(written);
    if (in_place) call.layout.mode = Layout::Mode::in_place;
    if (call.collective == Collective::summa) call = product.call(call.ranks, call.element, seed);

    if (const Value* blocks = written.find("blocks")) set_uneven_blocks(call, *blocks);
    if (const Value* listed = written.find("counts")) counts.apply(call, seed, *listed);
    std::ranges::copy(read_rounds(rounds, ordering, transports_, schedule), std::back_inserter(lines_));
    if (schedule.phases.empty()) schedule.phase_named(name_of(call.collective));
    return schedule;
  }

  Schedule read_program(const Value& document, Keys keys) {
    keys.add("ranks", ranks_, as::integer(1, max_ranks), "The size of the job");
    keys.add("library", library_, as::choice<Library>("library"), "Whose software runs the calls that name none");
    keys.add("steps", std::ignore, as::unread(), "The program");
    keys.read(document);
    if (!document.find("ranks")) document.fail("a schedule needs 'ranks'");
    ProgramBuilder builder(ranks_, checked_element(document), library_);
    with_remedy("use fewer steps or repeats", [&] { read_steps(*document.find("steps"), builder); });
    return builder.finish();
  }

  void read_steps(const Value& list, ProgramBuilder& builder) {
    if (!list.is_list() || list.items.empty()) list.fail_expecting("a list of steps");
    std::map<std::string, int> earlier;
    for (const Value& item : list.items) {
      const Value written = nest_dotted_keys(item);
      std::string name;
      std::vector<Value> awaited;
      std::vector<Value> calls;
      int64_t repeat = 1;
      bool members_only = false;
      Keys keys;
      keys.add("name", name, as::text(), "The name by which results and later steps refer to it");
      keys.add("after", awaited, as::list_of(as::unread()), "The earlier steps of its list that it waits for");
      keys.add("members_only", members_only, as::flag(), "Whether ranks that are not in it pass it at once");
      keys.add("calls", calls, as::list_of(as::unread()), "That run side by side");
      keys.add("repeat", repeat, as::integer(1, max_repeat), "How often its 'steps' run");
      keys.add("steps", std::ignore, as::unread(), "The steps of a loop");
      keys.read(written);
      const Value* body = written.find("steps");
      if (name.empty() || earlier.contains(name)) written.fail("a step needs a 'name' of its own");
      if (calls.empty() == !body || !body != !written.find("repeat"))
        written.fail("a step has 'calls', or else 'repeat' and 'steps'");
      std::vector<int> after;
      for (const Value& other : awaited) {
        if (!earlier.contains(parse_text(other)))
          other.fail(fmt::format("no earlier step of this list is named '{}'", other.text));
        after.push_back(earlier[other.text]);
      }
      earlier[name] = body ? builder.begin_loop(name, after, repeat) : builder.begin_step(name, after, members_only);
      read_calls(calls, builder);
      if (!body) continue;
      read_steps(*body, builder);
      builder.end_loop();
    }
  }

  void read_calls(const std::vector<Value>& calls, ProgramBuilder& builder) {
    std::vector<bool> is_taken(ranks_);
    for (const Value& written : calls) {
      std::vector<Rank> members;
      Keys keys;
      keys.add("group", members, as::list_of(as::integer(0, ranks_ - 1)), "The job's rank for each of the call's");
      const Schedule call = read_call(nest_dotted_keys(written), keys);
      if (std::ssize(members) != call.call.ranks)
        written.fail("the call needs a 'group', with the job's rank for each of its own");
      if (call.call.product) written.fail("summa cannot be a step");
      for (const Rank rank : members) {
        if (is_taken[rank]) written.fail(fmt::format("rank {} is listed twice in this step", rank));
        is_taken[rank] = true;
      }
      builder.add_call(call, members);
    }
  }

  Bytes checked_element(const Value& written) const {
    if (element_ < 1_B || element_ > 16_B) written.find("element")->fail_expecting("1 to 16 bytes");
    return element_;
  }

  std::span<const Transport> transports_;
  Bytes element_ = 4_B;
  int ranks_ = 1;
  Library library_{};
  std::vector<int> lines_;  ///< by operation, as read_rounds() gives them
};

}  // namespace

ScheduleFile read_schedule_yaml(const std::string& text, const std::string& path,
                                std::span<const Transport> transports) {
  return {DocumentReader(transports).read(parse_document(text, path))};
}

}  // namespace collsim

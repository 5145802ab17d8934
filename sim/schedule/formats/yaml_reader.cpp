#include "schedule/formats/yaml_reader.hpp"

#include <fmt/core.h>

#include <map>
#include <sstream>

#include "core/yaml.hpp"
#include "schedule/formats/yaml_names.hpp"
#include "schedule/product.hpp"
#include "schedule/sequencer.hpp"

namespace collsim {
namespace {

constexpr Count max_written_position = Count{1} << 56;
constexpr Bytes max_payload = 16 * 1024_GiB;
constexpr int max_lane = 4095;

Count parse_position(const Value& value) {
  const Count position = as::count().parse(value);
  if (position > max_written_position) value.fail("the position is too large");
  return position;
}

// A part of a scalar, which errors still place and name as the whole.
Value part_of(Value whole, size_t begin, size_t end = std::string::npos) {
  std::string& text = whole.text = whole.text.substr(begin, end - begin);
  text.erase(text.find_last_not_of(' ') + 1).erase(0, text.find_first_not_of(' '));
  return whole;
}

Span parse_span(const Value& value) {
  const size_t space = parse_text(value).find(' ');
  const size_t colon = value.text.find(':');
  if (colon == std::string::npos || space > colon || space + 1 == colon || colon + 1 == value.text.size() ||
      value.text.find('[') != std::string::npos)
    value.fail_expecting("a buffer and a range, such as 'output 0:4'");
  const Range range{parse_position(part_of(value, space, colon)), parse_position(part_of(value, colon + 1))};
  if (range.end < range.begin) value.fail_expecting("a range that ascends");
  return {0, as::choice<Buffer>("buffer").parse(part_of(value, 0, space)), range.begin, range.size()};
}

Piece parse_piece(const Value& value) {
  if (!value.is_list() || value.items.size() != 3) value.fail_expecting("[source, target, count]");
  return {parse_position(value.items[0]), parse_position(value.items[1]), parse_position(value.items[2])};
}

Action parse_action(const Value& value) {
  for (const char* one_end : {"send", "recv", "receive", "put"})
    if (same_name(value.text, one_end))
      value.fail(
          fmt::format("there is no '{}': one operation stands for both ends of a transfer; write 'do: copy' "
                      "with 'from' and 'to', or 'do: reduce' to add at the receiver",
                      value.text));
  return as::choice<Action>("action").parse(value);
}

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
    return nest_dotted_keys(parse_yaml(text, {path}));
  } catch (const InputError&) {
    refuse_printed_ranges(text, path);
    throw;
  }
}

// The keys of one operation.
struct Entry {
  Action action = Action::copy;
  std::optional<Rank> from;
  std::optional<Rank> to;
  Span source;
  std::optional<Span> target;
  std::optional<Span> addend;
  std::optional<bool> staged;
  std::optional<std::string> id;
  std::array<std::vector<Value>, 3> waits;  ///< by Step
  Traits traits;
  double flops = 0;

  void declare(Keys& keys, int ranks) {
    const Type<Rank> rank = as::integer(0, ranks - 1);
    const Type<Span> span{"a buffer and a range", parse_span};
    keys.add("do", action, Type<Action>{"an action", parse_action}, "What it does");
    keys.add("from", from, rank, "The rank that issues it");
    keys.add("to", to, rank, "By default the same");
    keys.add("source", source, span, "What it reads");
    keys.add("target", target, span, "What it writes; by default the same range");
    keys.add("addend", addend, span, "What a reduction adds the source to; by default the target");
    keys.add("staged", staged, as::flag(), "Whether it lands only after the receiver's sends of the round have left");
    keys.add("id", id, as::text(), "For others to wait for it");
    for (const Step step : all_values<Step>())
      keys.add(name_of(step), waits[static_cast<size_t>(step)], as::list_of(as::unread()), "What that step waits for");
    keys.add("transport", traits.transport, as::choice<Transport>("transport"), "How it is carried");
    keys.add("lane", traits.source_lane, as::integer(0, max_lane), "The sender's CPU or thread block");
    keys.add("to_lane", traits.target_lane, as::integer(0, max_lane), "The receiver's");
    keys.add("rail", traits.rail, as::integer(0, max_lane), "The NIC to use");
    keys.add("pieces", traits.pieces, as::list_of(Type<Piece>{"pieces", parse_piece}), "Of a scattered message");
    keys.add("group", traits.group, as::list_of(rank), "Of a multicast or a switch reduction");
    keys.add("duration", traits.duration, as::time(), "Of a computation");
    keys.add("flops", flops, as::number(0, 1e30), "Of a computation");
    keys.add("wire_factor", traits.wire_factor, as::integer(1, 1024), "Bytes on the wire for each of payload");
    keys.add("signal", traits.signal, as::size(), "On the wire, but not payload");
    keys.add("threads", traits.threads, as::integer(0, 1 << 20), "That copy a put together");
    keys.add("channels", traits.channels, as::integer(1, max_lane), "That carry it side by side");
    keys.add("messages", traits.messages, as::integer(0, 1 << 30), "That it stands for");
  }

  Operation operation(const Value& written, const Call& call) const {
    if (!from) written.fail("an operation needs 'from', the rank that issues it");
    if ((target || addend) && !written.find("source"))
      written.fail("the operation needs a 'source', such as 'source: input 0:4'");
    const auto on = [](Rank rank, Span span) { return Span{rank, span.buffer, span.offset, span.count}; };
    const Span there = on(to.value_or(*from), target.value_or(source));
    for (const Span& other : {there, addend.value_or(there)})
      if (other.count != source.count)
        written.fail(fmt::format("'{}' and '{}' must have one length", yaml_text(source), yaml_text(other)));
    if (source.count > max_payload / call.element)
      written.fail("an operation carries at most " + to_string(max_payload));
    if (addend && action != Action::reduce && action != Action::compute)
      written.fail(fmt::format("'{}' takes no 'addend'; to add, write 'do: reduce'", name_of(action)));
    if ((traits.duration > Seconds() || flops > 0) && action != Action::compute && action != Action::wait)
      written.fail("'duration' and 'flops' go with 'do: compute'");
    const bool is_switched = action == Action::multicast || action == Action::switch_reduce;
    if (there.rank != *from && action != Action::copy && action != Action::reduce)
      written.fail(fmt::format("'{}' takes no 'to'", name_of(action)));
    if (is_switched == traits.group.empty())
      written.fail("'group' goes with multicast and switch-reduce, which need it");
    if (!target && source.count > 0) check_default_target(written, call);
    Count in_pieces = 0;
    for (const Piece& piece : traits.pieces) in_pieces = std::min(in_pieces + piece.count, max_written_position);
    if (!traits.pieces.empty() && in_pieces != source.count)
      written.fail("the pieces must add up to the source's length");
    Operation made = Operation::reduce(on(*from, source), addend.value_or(there), there);
    made.action = action;
    return made;
  }

  // Where it is unlikely to be meant, the target must be spelled out.
  void check_default_target(const Value& written, const Call& call) const {
    if (action == Action::compute || action == Action::wait) return;
    if (!to && !addend && traits.group.empty() && traits.pieces.empty())
      written.fail(
          fmt::format("the {} would write '{}' of rank {} onto itself; add 'to: RANK' to send it, or a "
                      "'target' on the same rank",
                      name_of(action), yaml_text(source), from.value_or(0)));
    if (source.buffer == Buffer::input && !call.in_place())
      written.fail(fmt::format("without a 'target', the {} would overwrite the input; add one, such as 'target: {}'",
                               name_of(action), yaml_text({0, Buffer::output, source.offset, source.count})));
  }
};

class RoundReader {
 public:
  RoundReader(Schedule& schedule, Ordering ordering) : schedule_(schedule), ordering_(ordering), sequencer_(schedule) {
    entry_.declare(entry_keys_, schedule.call.ranks);
  }

  void read_round(const Value& round) {
    std::string phase = name_of(schedule_.call.collective);
    std::vector<Value> operations;
    Keys keys;
    keys.add("phase", phase, as::text(), "What --detail groups rounds by");
    keys.add("operations", operations, as::list_of(as::unread()), "Each rank's start together");
    if (round.find("do") || round.find("from"))
      round.fail("this is an operation, where a round belongs; put it in the list of a round's 'operations'");
    keys.read(round);
    const Traits shared{.phase = schedule_.phase_named(phase), .round = sequencer_.next_round()};
    for (const Value& operation : operations) read_operation(operation, shared);
  }

  void finish() {
    // Of a custom schedule, no memory is followed.
    if (scratch_needed_ > schedule_.scratch_count && schedule_.call.collective != Collective::custom)
      throw InputError(furthest_in_scratch_,
                       fmt::format("the operation reaches past the scratch buffer, which has {} elements; write "
                                   "'scratch: {}' at the top of the file",
                                   schedule_.scratch_count, scratch_needed_));
    sequencer_.finish();
    for (const auto& [gate, awaited] : waits_) schedule_.require(event_of(awaited), gate);
    name_operations(schedule_, std::move(names_));
  }

 private:
  void read_operation(const Value& written, const Traits& shared) {
    entry_ = {.traits = shared};
    if (const Value* rank = written.find("rank")) rank->fail("write 'from' for the rank that issues an operation");
    entry_keys_.read(written);
    entry_.traits.flops = Flops(entry_.flops);
    Operation operation = entry_.operation(written, schedule_.call);
    operation.traits = schedule_.add(entry_.traits);
    note_scratch(operation, written);
    const OpId op = ordering_ == Ordering::listed
                        ? schedule_.add(operation)
                        : sequencer_.add(operation, entry_.staged.value_or(operation.action == Action::reduce));
    names_.push_back(fmt::format("the operation on line {}", written.where.line));
    names_.resize(schedule_.operations.size(), fmt::format("the round before line {}", written.where.line));
    if (entry_.id && !ids_.try_emplace(*entry_.id, op).second)
      written.fail(fmt::format("id '{}' is repeated", *entry_.id));
    for (const Step step : all_values<Step>())
      for (const Value& awaited : entry_.waits[static_cast<size_t>(step)]) waits_.emplace_back(Gate(op, step), awaited);
  }

  void note_scratch(const Operation& operation, const Value& written) {
    for_each_move(schedule_, operation, [&](const Span& source, const Span& addend, const Span& target) {
      for (const Span& span : {source, addend, target}) {
        if (span.buffer != Buffer::scratch || span.count == 0 || span.range().end <= scratch_needed_) continue;
        scratch_needed_ = span.range().end;
        furthest_in_scratch_ = written.where;
      }
    });
  }

  // "7" or "7 released"
  Event event_of(const Value& awaited) const {
    const size_t space = parse_text(awaited).find(' ');
    const auto op = ids_.find(awaited.text.substr(0, space));
    if (op == ids_.end())
      awaited.fail(fmt::format("no operation has the id '{}'; give it one with 'id'", awaited.text.substr(0, space)));
    if (space == std::string::npos) return delivered(op->second);
    return {op->second, as::choice<Progress>("event").parse(part_of(awaited, space))};
  }

  Schedule& schedule_;
  Ordering ordering_;
  Sequencer sequencer_;
  Entry entry_;
  Keys entry_keys_;
  std::map<std::string, OpId> ids_;
  std::vector<std::pair<Gate, Value>> waits_;
  std::vector<std::string> names_;
  Count scratch_needed_ = 0;
  Location furthest_in_scratch_;
};

}  // namespace

ScheduleFile read_schedule_yaml(const std::string& text, const std::string& path) {
  const Value document = parse_document(text, path);
  ScheduleFile file;
  Call& call = file.schedule.call;
  bool in_place = false;
  ProductSpec product;
  int64_t seed = 0;
  Ordering ordering = Ordering::rounds;
  std::vector<Value> rounds;
  const Type<Count> elements{"elements", parse_position};
  Keys keys;
  add_format_key(keys);
  keys.add("collective", call.collective, as::collective(), "What the schedule must compute");
  keys.add("ranks", call.ranks, as::integer(1, max_ranks), "The size of the job");
  keys.add("count", call.count, elements, "The count argument of the library's call");
  keys.add("element", call.element, as::size(), "The size of one element");
  keys.add("root", call.root, as::integer(0, max_ranks - 1), "Of a rooted collective");
  keys.add("in_place", in_place, as::flag(), "Whether the input and the output share their memory");
  keys.add("scratch", file.schedule.scratch_count, elements, "The length of each rank's scratch buffer");
  keys.add("library", file.library, as::unread(), "Whose software runs it");
  product.declare(keys);
  keys.add("seed", seed, as::count(), "Of a product's zero tiles and random owners");
  keys.add("order", ordering, as::choice<Ordering>("order"), "What orders the operations");
  keys.add("rounds", rounds, as::list_of(as::unread()), "The operations, round by round");
  keys.read(document);
  for (const char* key : {"collective", "ranks", "rounds"})
    if (!document.find(key)) document.fail(fmt::format("a schedule needs '{}'", key));
  using enum Collective;
  if (!document.find("count") && call.collective != custom && call.collective != barrier && call.collective != summa)
    document.fail("a schedule needs 'count', the number of elements that its ranges are parts of");
  if (call.root >= call.ranks) document.find("root")->fail_expecting("one of the ranks");
  if (call.element < 1_B || call.element > 16_B) document.find("element")->fail_expecting("1 to 16 bytes");
  if (call.count > max_payload / call.element / blocks_in_size(call.collective, call.ranks))
    document.find("count")->fail("a buffer may hold at most " + to_string(max_payload));
  if (product.grid && product.grid->size() > call.ranks) document.find("ranks")->fail_expecting("the grid's or more");
  if (in_place) call.layout.mode = Layout::Mode::in_place;
  if (call.collective == Collective::summa) call = product.call(call.ranks, call.element, seed);

  RoundReader reader(file.schedule, ordering);
  for (const Value& round : rounds) reader.read_round(round);
  reader.finish();
  return file;
}

}  // namespace collsim

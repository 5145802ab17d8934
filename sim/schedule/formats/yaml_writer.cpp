#include "schedule/formats/yaml_writer.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include <sstream>

#include "core/files.hpp"
#include "schedule/formats/yaml_names.hpp"
#include "schedule/formats/yaml_reader.hpp"
#include "schedule/prerequisites.hpp"
#include "schedule/product.hpp"
#include "schedule/program.hpp"
#include "schedule/streams.hpp"

namespace collsim {
namespace {

// Each line takes three values or more.
constexpr size_t most_lines = most_schedule_values / 3;
// Shorter ones are easier to edit one by one.
constexpr OpId shortest_run_written = 32;

std::string yaml_word(const std::string& text) {
  YAML::Emitter emitter;
  emitter << YAML::Flow << YAML::BeginSeq << text << YAML::EndSeq;
  return std::string(emitter.c_str() + 1, emitter.size() - 2);
}

template <class Items, class Write>
std::string list_text(const Items& items, Write write) {
  std::vector<std::string> parts(items.size());
  std::ranges::transform(items, parts.begin(), write);
  return "[" + join(parts, ", ") + "]";
}

template <class Numbers>
std::string numbers_text(const Numbers& numbers) {
  return list_text(numbers, [](auto number) { return std::to_string(number); });
}

// The keys of an operation that differ from their defaults.
class Fields {
 public:
  template <class T>
  void add(std::string_view key, const T& value, const std::type_identity_t<T>& fallback, std::string_view unit = "") {
    if (value != fallback) parts_.push_back(fmt::format("{}: {}{}", key, value, unit));
  }
  std::string text() const { return "{" + join(parts_, ", ") + "}"; }

 private:
  std::vector<std::string> parts_;
};

void add_traits(Fields& fields, const Traits& traits) {
  const Traits plain;
  const auto piece_text = [](const Piece& one) {
    return fmt::format("[{}, {}, {}]", one.source, one.target, one.count);
  };
  fields.add("transport", traits.transport.name, plain.transport.name);
  fields.add("lane", traits.source_lane, plain.source_lane);
  fields.add("to_lane", traits.target_lane, plain.target_lane);
  fields.add("rail", traits.rail, plain.rail);
  fields.add("pieces", list_text(traits.pieces, piece_text), "[]");
  fields.add("group", numbers_text(traits.group), "[]");
  fields.add("duration", traits.duration.value(), 0, "s");
  fields.add("flops", traits.flops.value(), 0);
  fields.add("wire_factor", traits.wire_factor, plain.wire_factor);
  fields.add("signal", traits.signal.value(), 0, "B");
  fields.add("threads", traits.threads, plain.threads);
  fields.add("channels", traits.channels, plain.channels);
  fields.add("messages", traits.messages, plain.messages);
  fields.add("stream", traits.stream, plain.stream);
}

std::string stream_text(const Stream& stream) {
  const auto steps_text = [](const RingSteps& alike) {
    return fmt::format("{{steps: {}, slices: {}}}", alike.steps, numbers_text(alike.slices));
  };
  Fields fields;
  fields.add("window", stream.window, 0);
  fields.add("exchange", stream.is_exchange, false);
  fields.add("width", stream.width, 0);
  fields.add("steps", list_text(stream.steps, steps_text), "[]");
  fields.add("blocks", numbers_text(stream.blocks), "[]");
  return fields.text();
}

std::string blocks_text(const Blocks& blocks) {
  std::vector<Count> sizes(blocks.size());
  for (int block = 0; block < blocks.size(); ++block) sizes[block] = blocks[block].size();
  return numbers_text(sizes);
}

std::string element_line(const Schedule& schedule) {
  return fmt::format("element: {}B\n", schedule.call.element.value());
}

// All that a call has but its rounds. `element` is empty within a program, which states it once.
std::string heading(const Schedule& schedule, const std::string& element) {
  const Call& call = schedule.call;
  std::string text = fmt::format("collective: {}\nlibrary: {}\nranks: {}\n", name_of(call.collective),
                                 name_of(schedule.library), call.ranks);
  text += call.product ? fmt::format("summa: {}\nseed: {}\n", to_string(*call.product), call.product->seed)
                       : fmt::format("count: {}\n", call.count);
  text += element;
  if (call.uneven)
    text += call.uneven->by_rank ? "counts: " + blocks_text(*call.uneven->by_rank) + "\n"
                                 : "blocks: " + list_text(call.uneven->sent, blocks_text) + "\n";
  if (call.root != 0) text += fmt::format("root: {}\n", call.root);
  if (call.in_place()) text += "in_place: true\n";
  if (schedule.scratch_count > 0) text += fmt::format("scratch: {}\n", schedule.scratch_count);
  if (has_streams(schedule)) text += "streams:\n";
  for (const Stream& stream : schedule.streams) text += "  - " + stream_text(stream) + "\n";
  return text;
}

std::array<Count, stride_keys.size()> stride_between(const Operation& a, const Operation& b) {
  return {b.from - a.from, b.to - a.to, b.source_offset - a.source_offset, b.target_offset - a.target_offset,
          b.addend_offset - a.addend_offset};
}

class Writer {
 public:
  explicit Writer(const Schedule& schedule)
      : schedule_(schedule),
        prerequisites_(schedule),
        is_awaited_(schedule.operations.size()),
        is_staged_(schedule.operations.size()) {
    schedule.dependencies().for_each([&](const Dependency& dependency) {
      is_awaited_[dependency.event.op()] = true;
      if (dependency.gate.stage() != Step::apply) return;
      is_staged_[dependency.gate.op()] = true;
      if (dependency.event.stage() == Progress::delivered) is_staged_[dependency.event.op()] = true;
    });
  }

  std::string rounds(Ordering ordering) const {
    std::string text;
    const Traits* last = nullptr;
    size_t lines = 0;
    for (OpId id = 0, times = 1; id < schedule_.operations.size(); id += times) {
      const Operation op = schedule_.operations[id];
      times = ordering == Ordering::rounds ? run_from(id) : 1;
      if (ordering == Ordering::rounds && op.action == Action::wait) continue;
      if (++lines > most_lines || std::ssize(text) > max_yaml_size.value())
        throw InputError("the file would be too long");
      const Traits& traits = schedule_.traits_of(op);
      if (!last || last->round != traits.round || last->phase != traits.phase)
        text += fmt::format("\n  - phase: {}\n    operations:", yaml_word(schedule_.phases[traits.phase].name));
      last = &traits;
      text += "\n      - " + operation(id, op, ordering, times);
    }
    return fmt::format("order: {}\nrounds:{}\n", name_of(ordering), last ? text : " []");
  }

 private:
  // How many operations from this one on are written as one.
  OpId run_from(OpId first) const {
    const Runs<Operation>& all = schedule_.operations;
    const auto kind = [&](const ScheduledOp& op) {
      return std::tuple(op.count, op.traits, op.action, op.source_buffer, op.target_buffer, op.addend_buffer,
                        op.from == op.to, is_staged_[op.id]);
    };
    OpId end = first + 1;
    while (end < all.size() && end - first < max_ranks && kind(all[end]) == kind(all[first]) &&
           stride_between(all[end - 1], all[end]) == stride_between(all[first], all[first + 1]))
      ++end;
    return end - first < shortest_run_written ? 1 : end - first;
  }

  std::string operation(OpId id, const Operation& op, Ordering ordering, OpId times) const {
    Fields fields;
    if (ordering == Ordering::listed && is_awaited_[id]) fields.add("id", std::to_string(id), "");
    fields.add("do", name_of(op.action), "");
    fields.add("from", op.from, -1);
    fields.add("to", op.to, op.from);
    if (op.count > 0 || is_ring_hop(schedule_, op)) {
      fields.add("source", yaml_text(op.source()), "");
      const bool implies_target = !op.is_local() && op.source_buffer != Buffer::input;
      fields.add("target", yaml_text(op.target()), implies_target ? yaml_text(op.source()) : "");
      if (op.action == Action::reduce || op.action == Action::compute)
        fields.add("addend", yaml_text(op.addend()), yaml_text(op.target()));
    }
    add_traits(fields, schedule_.traits_of(op));
    if (ordering == Ordering::rounds) {
      if (op.action != Action::reduce) fields.add<bool>("staged", is_staged_[id], false);
      if (times == 1) return fields.text();
      Fields stride;
      for (size_t i = 0; i < (op.count > 0 ? stride_keys.size() : 2); ++i)
        stride.add(stride_keys[i], stride_between(op, schedule_.operations[id + 1])[i], 0);
      fields.add("times", times, 1);
      fields.add("stride", stride.text(), "{}");
      return fields.text();
    }
    const auto event_text = [](Event event) {
      return std::to_string(event.op()) + (event == delivered(event.op()) ? "" : " " + name_of(event.stage()));
    };
    for (const Step step : all_values<Step>())
      fields.add(name_of(step), list_text(prerequisites_[{id, step}], event_text), "[]");
    return fields.text();
  }

  const Schedule& schedule_;
  Prerequisites prerequisites_;
  std::vector<bool> is_awaited_;
  std::vector<bool> is_staged_;
};

bool same_order(const Schedule& a, const Schedule& b) {
  const auto sorted = [](const Schedule& schedule) {
    std::vector<std::pair<uint32_t, uint32_t>> pairs;
    schedule.dependencies().for_each(
        [&](const Dependency& one) { pairs.emplace_back(one.gate.index(), one.event.index()); });
    std::ranges::sort(pairs);
    return pairs;
  };
  return std::ranges::equal(a.operations, b.operations, {}, &Operation::action, &Operation::action) &&
         sorted(a) == sorted(b);
}

Schedule read_back(const std::string& text, const Schedule& written) {
  if (std::ssize(text) > max_yaml_size.value()) throw InputError("the file would be too long");
  std::vector<Transport> transports{Transport::message};
  for (const Traits& traits : written.traits)
    if (std::ranges::count(transports, traits.transport) == 0) transports.push_back(traits.transport);
  return read_schedule_yaml(text, "the output", transports).schedule;
}

std::string rounds_text(const Schedule& call) {
  const Writer writer(call);
  if (!has_streams(call))
    if (std::string text = writer.rounds(Ordering::rounds);
        same_order(read_back(heading(call, element_line(call)) + text, call), call))
      return text;
  return writer.rounds(Ordering::listed);
}

// As an item of a list that stands `depth` spaces in.
std::string as_item(const std::string& map, size_t depth) {
  std::string text;
  std::istringstream lines(map);
  for (std::string line; std::getline(lines, line);)
    text += std::string(depth, ' ') + (text.empty() ? "- " : "  ") + line + "\n";
  return text;
}

std::string program_text(const Schedule& schedule) {
  const Program& program = schedule.program;
  std::vector<std::string> calls(program.steps.size());
  for_each_call(schedule, [&](const ProgramStep& /*step*/, const GroupCall& call, const Schedule& own) {
    calls[call.step] += as_item("group: " + numbers_text(call.members) + "\n" + heading(own, "") + rounds_text(own), 2);
  });
  std::string text = fmt::format("library: {}\nranks: {}\n{}steps:\n", name_of(schedule.library), schedule.call.ranks,
                                 element_line(schedule));
  for (size_t index = 0; index < calls.size(); ++index) {
    const ProgramStep& step = program.steps[index];
    size_t depth = 2;
    for (int loop = step.loop; loop >= 0; loop = program.steps[loop].loop) depth += 4;
    const std::string after =
        list_text(step.after, [&](int earlier) { return yaml_word(program.steps[earlier].name); });
    std::string rest = step.repeat > 0 ? fmt::format("repeat: {}\nsteps:\n", step.repeat) : "calls:\n" + calls[index];
    if (step.members_only) rest.insert(0, "members_only: true\n");
    text += as_item(fmt::format("name: {}\nafter: {}\n{}", yaml_word(step.name), after, rest), depth);
  }
  return text;
}

}  // namespace

std::string schedule_yaml(const Schedule& schedule) {
  try {
    std::string text =
        "format: 1\n" + (schedule.is_program() ? program_text(schedule)
                                               : heading(schedule, element_line(schedule)) + rounds_text(schedule));
    read_back(text, schedule);  // only to refuse what the reader would
    return text;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} operations could not be read back; use fewer ranks or a smaller size\n  {}",
                                 schedule.operations.size(), error.what()));
  }
}

}  // namespace collsim

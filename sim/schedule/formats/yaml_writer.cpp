#include "schedule/formats/yaml_writer.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include "schedule/adjacency.hpp"
#include "schedule/formats/yaml_names.hpp"
#include "schedule/formats/yaml_reader.hpp"
#include "schedule/product.hpp"

namespace collsim {
namespace {

template <class Items, class Write>
std::string list_text(const Items& items, Write write) {
  std::vector<std::string> parts(items.size());
  std::ranges::transform(items, parts.begin(), write);
  return "[" + join(parts, ", ") + "]";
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
  fields.add("transport", name_of(traits.transport), name_of(plain.transport));
  fields.add("lane", traits.source_lane, plain.source_lane);
  fields.add("to_lane", traits.target_lane, plain.target_lane);
  fields.add("rail", traits.rail, plain.rail);
  fields.add("pieces", list_text(traits.pieces, piece_text), "[]");
  fields.add("group", list_text(traits.group, [](Rank rank) { return std::to_string(rank); }), "[]");
  fields.add("duration", traits.duration.value(), 0, "s");
  fields.add("flops", traits.flops.value(), 0);
  fields.add("wire_factor", traits.wire_factor, plain.wire_factor);
  fields.add("signal", traits.signal.value(), 0, "B");
  fields.add("threads", traits.threads, plain.threads);
  fields.add("channels", traits.channels, plain.channels);
  fields.add("messages", traits.messages, plain.messages);
}

std::string heading(const Schedule& schedule, const std::string& library) {
  const Call& call = schedule.call;
  std::string text =
      fmt::format("format: 1\ncollective: {}\nlibrary: {}\nranks: {}\n", name_of(call.collective), library, call.ranks);
  text += call.product ? fmt::format("summa: {}\nseed: {}\n", to_string(*call.product), call.product->seed)
                       : fmt::format("count: {}\n", call.count);
  text += fmt::format("element: {}B\n", call.element.value());
  if (call.root != 0) text += fmt::format("root: {}\n", call.root);
  if (call.in_place()) text += "in_place: true\n";
  if (schedule.scratch_count > 0) text += fmt::format("scratch: {}\n", schedule.scratch_count);
  return text;
}

class Writer {
 public:
  explicit Writer(const Schedule& schedule)
      : schedule_(schedule),
        prerequisites_(prerequisites_of(schedule)),
        is_awaited_(schedule.operations.size()),
        is_staged_(schedule.operations.size()) {
    for (const Dependency& dependency : schedule.dependencies) {
      is_awaited_[dependency.event.op()] = true;
      if (dependency.gate.stage() != Step::apply) continue;
      is_staged_[dependency.gate.op()] = true;
      if (dependency.event.stage() == Progress::delivered) is_staged_[dependency.event.op()] = true;
    }
  }

  std::string rounds(Ordering ordering) const {
    std::string text;
    const Traits* last = nullptr;
    for (OpId id = 0; id < schedule_.operations.size(); ++id) {
      const Operation& op = schedule_.operations[id];
      if (ordering == Ordering::rounds && op.action == Action::wait) continue;
      const Traits& traits = schedule_.traits_of(op);
      if (!last || last->round != traits.round || last->phase != traits.phase) {
        YAML::Emitter phase;
        phase << schedule_.phases[traits.phase].name;
        text += fmt::format("\n  - phase: {}\n    operations:", phase.c_str());
      }
      last = &traits;
      text += "\n      - " + operation(id, op, ordering);
    }
    return fmt::format("order: {}\nrounds:{}\n", name_of(ordering), last ? text : " []");
  }

 private:
  std::string operation(OpId id, const Operation& op, Ordering ordering) const {
    Fields fields;
    if (ordering == Ordering::listed && is_awaited_[id]) fields.add("id", std::to_string(id), "");
    fields.add("do", name_of(op.action), "");
    fields.add("from", op.from, -1);
    fields.add("to", op.to, op.from);
    if (op.count > 0) {
      fields.add("source", yaml_text(op.source()), "");
      const bool implies_target = !op.is_local() && op.source_buffer != Buffer::input;
      fields.add("target", yaml_text(op.target()), implies_target ? yaml_text(op.source()) : "");
      if (op.action == Action::reduce || op.action == Action::compute)
        fields.add("addend", yaml_text(op.addend()), yaml_text(op.target()));
    }
    add_traits(fields, schedule_.traits_of(op));
    if (ordering == Ordering::rounds) {
      if (op.action != Action::reduce) fields.add<bool>("staged", is_staged_[id], false);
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
  const auto same = [](Dependency x, Dependency y) { return x.event == y.event && x.gate == y.gate; };
  return std::ranges::equal(a.operations, b.operations, {}, &Operation::action, &Operation::action) &&
         std::ranges::equal(a.dependencies, b.dependencies, same);
}

}  // namespace

std::string schedule_yaml(const Schedule& schedule, const std::string& library) {
  const std::string too_long = fmt::format("{} operations could not be read back; use fewer ranks or a smaller size",
                                           schedule.operations.size());
  if (schedule.operations.size() > most_operations_written) throw InputError(too_long);
  const Writer writer(schedule);
  try {
    std::string text = heading(schedule, library) + writer.rounds(Ordering::rounds);
    if (same_order(read_schedule_yaml(text, "the output").schedule, schedule)) return text;
    text = heading(schedule, library) + writer.rounds(Ordering::listed);
    read_schedule_yaml(text, "the output");  // only to refuse what the reader would
    return text;
  } catch (const InputError& error) {
    throw InputError(too_long + "\n  " + error.what());
  }
}

}  // namespace collsim

#include "report/rounds.hpp"

#include <fmt/core.h>

#include "report/text_table.hpp"
#include "schedule/product.hpp"
#include "schedule/streams.hpp"

namespace collsim {
namespace {

std::string place(const Span& span) { return name_of(span.buffer) + to_string(span.range()); }

std::string effect(const Schedule& schedule, const Operation& op) {
  const Traits& traits = schedule.traits_of(op);
  if (op.action == Action::circulate) return "start a ring's stream";
  if (is_ring_hop(schedule, op))
    return op.action == Action::reduce ? "pass on sums, slice by slice" : "pass on blocks, slice by slice";
  if (op.count == 0) return op.action == Action::compute ? "compute for " + to_string(traits.duration) : "signal";
  if (const Product* product = schedule.call.product.get()) {
    const auto tile = [&](Count offset) { return product->name(static_cast<Tile>(offset / product->tile_elements())); };
    return tile(op.source_offset) + (op.action == Action::compute ? " x " + tile(op.addend_offset) : "");
  }
  const std::string target = place(op.target());
  if (!traits.pieces.empty())
    return fmt::format("{} pieces of {} into {}", traits.pieces.size(), name_of(op.source_buffer),
                       name_of(op.target_buffer));
  if (op.action == Action::switch_reduce) return fmt::format("{} = the sum of {}", target, place(op.source()));
  if (op.action != Action::reduce) return fmt::format("{} = {}", target, place(op.source()));
  if (place(op.addend()) == target) return fmt::format("{} += {}", target, place(op.source()));
  return fmt::format("{} = {} + {}", target, place(op.addend()), place(op.source()));
}

}  // namespace

std::string rounds_table(const Schedule& schedule) {
  if (schedule.operations.size() > most_operations_listed)
    throw InputError(fmt::format("{} operations are too many to print", schedule.operations.size()));
  std::vector<Operation> shown(schedule.operations.begin(), schedule.operations.end());
  std::erase_if(shown, [](const Operation& op) { return op.action == Action::wait; });
  const auto round_of = [&](const Operation& op) { return schedule.traits_of(op).round; };
  std::ranges::stable_sort(shown, {}, round_of);

  std::vector<Column> columns{{"round", {}, true}, {"phase"},          {"from", {}, true},
                              {"to", {}, true},    {"size", {}, true}, {"operation"}};
  std::vector<bool> starts_round;
  int rounds = 0;
  for (size_t row = 0; row < shown.size(); ++row) {
    const Operation& op = shown[row];
    const Traits& traits = schedule.traits_of(op);
    const std::string group = fmt::format("{} ranks", traits.group.size());
    starts_round.push_back(row == 0 || round_of(shown[row - 1]) != round_of(op));
    add_row(columns, {starts_round.back() ? std::to_string(++rounds) : "", schedule.phases[traits.phase].name,
                      op.action == Action::switch_reduce ? group : std::to_string(op.from),
                      op.action == Action::multicast ? group : std::to_string(op.to),
                      op.action == Action::compute ? "" : to_string(schedule.payload(op)), effect(schedule, op)});
  }
  return fmt::format("collective {}, ranks {}, rounds {}, operations {}\n\n{}", name_of(schedule.call.collective),
                     schedule.call.ranks, rounds, shown.size(), text_table(columns, starts_round));
}

}  // namespace collsim

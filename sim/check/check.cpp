#include "check/check.hpp"

#include <fmt/core.h>

#include "check/barrier.hpp"
#include "check/data_flow.hpp"
#include "check/layout.hpp"
#include "check/order.hpp"
#include "check/products.hpp"
#include "check/rounds.hpp"
#include "check/streams.hpp"
#include "schedule/program.hpp"

namespace collsim {

namespace {

void check_call(const Schedule& schedule) {
  const std::optional<std::string> bad_layout = layout_fault(schedule.call);
  const Collective collective = schedule.call.collective;
  if (!bad_layout && schedule.call.definition().has_size() && prove_by_rounds(schedule)) return;
  try {
    check_slices(schedule);
    const Order order(schedule);
    if (collective == Collective::summa)
      check_products(schedule, order);
    else if (collective != Collective::custom)
      check_data_flow(schedule, order);
    if (collective == Collective::barrier) check_barrier(schedule, order);
  } catch (const CheckError& error) {
    if (bad_layout) throw CheckError(*bad_layout + "\nwith this algorithm: " + error.what());
    throw;
  }
  if (bad_layout) throw CheckError(*bad_layout);
}

}  // namespace

// Calls have buffers of their own and wait only for earlier steps, so a program is right if each call is, once.
void check(const Schedule& schedule) {
  if (!schedule.is_program()) return check_call(schedule);
  for_each_call(schedule, [](const ProgramStep& step, const GroupCall& call, const Schedule& own) {
    try {
      check_call(own);
    } catch (const CheckError& error) {
      throw CheckError(fmt::format("step '{}', in the group of rank {}: {}", step.name, call.members[0], error.what()));
    }
  });
}

bool states_its_purpose(const Schedule& schedule) {
  if (!schedule.is_program()) return schedule.call.collective != Collective::custom;
  return std::ranges::all_of(schedule.program.calls, [&](const GroupCall& call) {
    return call.call.collective != Collective::custom ||
           std::ranges::all_of(schedule.operations.slice(call.operations),
                               [](const Operation& op) { return op.action == Action::compute; });
  });
}

}  // namespace collsim

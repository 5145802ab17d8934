#include "schedule/step_order.hpp"

#include "schedule/limits.hpp"

namespace collsim {

void StepOrder::add(const ScheduledOp& op, int round, bool staged) {
  begin_with_step(op.from, round, {op.id, Step::send});
  if (!op.is_local()) ranks_[op.from].current.push_back(released(op.id));
  if (schedule_.is_two_sided(op)) begin_with_step(op.to, round, {op.id, Step::receive});
  Steps& receiver = steps_at(op.to, round);
  receiver.current.push_back(delivered(op.id));
  if (staged) receiver.staged.push_back(op.id);
}

void StepOrder::add(std::span<const RoundPart> parts) {
  OpId begin = 0;
  for (const RoundPart& part : parts)
    schedule_.operations.for_each({std::exchange(begin, part.end), part.end},
                                  [&](const ScheduledOp& op) { add(op, part.round, part.is_staged); });
}

void StepOrder::begin_with_step(Rank rank, int round, Gate gate) {
  Steps& steps = steps_at(rank, round);
  for (const Event event : steps.last) listed_.push_back({event, gate});
  steps.follows_last = true;
}

void StepOrder::finish() {
  for (Steps& steps : ranks_) order_staged(steps);
}

StepOrder::Steps& StepOrder::steps_at(Rank rank, int round) {
  Steps& steps = ranks_[rank];
  if (steps.round == round) return steps;
  order_staged(steps);
  if (steps.follows_last)
    steps.last.swap(steps.current);
  else
    steps.last.insert(steps.last.end(), steps.current.begin(), steps.current.end());
  steps.current.clear();
  steps.follows_last = false;
  steps.round = round;
  return steps;
}

void StepOrder::order_staged(Steps& steps) {
  if (steps.staged.empty()) return;
  for (const Event event : steps.current)
    if (event.stage() == Progress::released) listed_.push_back({event, {steps.staged.front(), Step::apply}});
  for (size_t i = 1; i < steps.staged.size(); ++i)
    listed_.push_back({delivered(steps.staged[i - 1]), {steps.staged[i], Step::apply}});
  steps.staged.clear();
}

Dependencies dependencies_of(const Schedule& schedule, std::span<const RoundPart> parts) {
  Dependencies listed;
  if (parts.empty()) return listed;
  require_operations_fit(parts.back().end, schedule.call.collective);
  StepOrder order(schedule, listed);
  order.add(parts);
  order.finish();
  return listed;
}

}  // namespace collsim

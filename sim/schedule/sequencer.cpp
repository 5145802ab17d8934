#include "schedule/sequencer.hpp"

#include <algorithm>

namespace collsim {
namespace {

// With more events than this, a step's operations wait through one join, not each for each.
constexpr size_t most_direct_waits = 3;

}  // namespace

OpId Sequencer::add(const Operation& operation, bool staged) {
  const OpId op = schedule_.add(operation);
  begin_with_step(operation.from, {op, Step::send});
  if (!operation.is_local()) ranks_[operation.from].current.push_back(released(op));
  if (schedule_.is_two_sided(operation)) begin_with_step(operation.to, {op, Step::receive});
  Steps& receiver = steps_now(operation.to);
  receiver.current.push_back(delivered(op));
  if (staged) receiver.staged.push_back(op);
  return op;
}

void Sequencer::begin_with_step(Rank rank, Gate gate) {
  Steps& steps = steps_now(rank);
  if (steps.last.size() > most_direct_waits) {
    Operation join = Operation::on(rank, Action::wait);
    join.traits = schedule_.operations[steps.last.back().op()].traits;
    const OpId op = schedule_.add(join);
    for (const Event event : steps.last) schedule_.require(event, {op, Step::send});
    steps.last = {delivered(op)};
  }
  for (const Event event : steps.last) schedule_.require(event, gate);
  steps.follows_last = true;
}

void Sequencer::end_step_after(Rank rank, Event event) { steps_now(rank).current.push_back(event); }

void Sequencer::finish() {
  for (Steps& steps : ranks_) order_staged(steps);
}

Sequencer::Steps& Sequencer::steps_now(Rank rank) {
  Steps& steps = ranks_[rank];
  if (steps.round == round_) return steps;
  order_staged(steps);
  if (steps.follows_last)
    steps.last.swap(steps.current);
  else
    steps.last.insert(steps.last.end(), steps.current.begin(), steps.current.end());
  steps.current.clear();
  steps.follows_last = false;
  steps.round = round_;
  return steps;
}

void Sequencer::order_staged(Steps& steps) {
  if (steps.staged.empty()) return;
  for (const Event event : steps.current)
    if (event.stage() == Progress::released) schedule_.require(event, {steps.staged.front(), Step::apply});
  for (size_t i = 1; i < steps.staged.size(); ++i)
    schedule_.require(delivered(steps.staged[i - 1]), {steps.staged[i], Step::apply});
  steps.staged.clear();
}

}  // namespace collsim

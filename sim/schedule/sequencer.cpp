#include "schedule/sequencer.hpp"

namespace collsim {

void Sequencer::begin_with_step(Rank rank, Gate gate) {
  join_long_step(rank);
  order_->begin_with_step(rank, round_, gate);
}

void Sequencer::finish() {
  if (order_ || schedule_.precedence.listed || schedule_.operations.size() != last_.end) return order().finish();
  begin_part(false);
  schedule_.precedence.rounds = std::move(parts_);
}

void Sequencer::begin_part(bool staged) {
  if (last_.end > (parts_.empty() ? 0 : parts_.back().end)) parts_.push_back(last_);
  last_ = {last_.end, round_, staged};
}

StepOrder& Sequencer::order() {
  if (order_) return *order_;
  begin_part(false);
  std::optional<Dependencies>& listed = schedule_.precedence.listed;
  order_.emplace(schedule_, listed ? *listed : listed.emplace()).add(parts_);
  return *order_;
}

OpId Sequencer::add_listed(Operation operation, bool staged) {
  const OpId op = schedule_.add(operation);
  join_long_step(operation.from);
  if (schedule_.is_two_sided(operation)) join_long_step(operation.to);
  order_->add({operation, op}, round_, staged);
  return op;
}

void Sequencer::join_long_step(Rank rank) {
  std::vector<Event>& events = order().before_step(rank, round_);
  if (events.size() <= short_step) return;
  Operation join = Operation::on(rank, Action::wait);
  join.traits = schedule_.operations[events.back().op()].traits;
  const OpId op = schedule_.add(join);
  for (const Event event : events) schedule_.require(event, {op, Step::send});
  events = {delivered(op)};
}

}  // namespace collsim

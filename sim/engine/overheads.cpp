#include "engine/overheads.hpp"

namespace collsim {

OverheadCache::OverheadCache(const Schedule& schedule, const Costs& costs)
    : schedule_(schedule), costs_(costs), kinds_decide_(std::ranges::none_of(costs.models, [](const auto& model) {
        return model && model->looks_at_neighbours();
      })) {
  Traits relabelled;
  for (uint32_t index = 0; index < schedule.traits.size(); ++index) {
    const Traits& traits = schedule.traits[index];
    relabelled.phase = traits.phase;
    relabelled.round = traits.round;
    const bool is_alike = index > 0 && relabelled == traits;
    unlabelled_.push_back(is_alike ? unlabelled_.back() : index);
    if (!is_alike) relabelled = traits;
  }
}

void OverheadCache::ask(const ScheduledOp& op) {
  const CostModel& model = costs_.of(op);
  const Handshake handshake = model.handshake(op);
  const Traits& traits = schedule_.traits_of(op);
  kind_ = kind_of(op);
  overheads_ = {model.issue(op),
                handshake == Handshake::eager ? model.tail(op) : Seconds(),
                model.reception(op),
                model.work(op).value() * Platform::full_speed.value(),
                traits.source_lane,
                traits.target_lane,
                handshake};
}

int lanes_per_rank(const Schedule& schedule) {
  int lanes = 1;
  for (const Traits& traits : schedule.traits)
    lanes = std::max({lanes, traits.source_lane + 1, traits.target_lane + 1});
  return lanes;
}

}  // namespace collsim

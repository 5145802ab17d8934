#include "engine/rounds/priced_round.hpp"

namespace collsim::rounds {

PricedRound::PricedRound(const Schedule& schedule, const Platform& platform, const Costs& costs)
    : schedule_(schedule),
      platform_(platform),
      costs_(costs),
      may_reuse_(
          std::ranges::none_of(costs.models, [](const auto& model) { return model && model->looks_at_neighbours(); })) {
  messages_.reserve(schedule.call.ranks);
  for (uint32_t index = 0; index < schedule.traits.size(); ++index) {
    Traits relabelled = schedule.traits[index > 0 ? index - 1 : 0];
    relabelled.phase = schedule.traits[index].phase;
    relabelled.round = schedule.traits[index].round;
    unlabelled_.push_back(index > 0 && relabelled == schedule.traits[index] ? unlabelled_.back() : index);
  }
}

void PricedRound::price(const ScheduledOp& op, Message& message) {
  CostModel& model = costs_.of(op);
  const Kind kind = kind_of(op);
  if (kind != last_kind_ || !may_reuse_) {
    const Handshake handshake = model.handshake(op);
    const Traits& traits = schedule_.traits_of(op);
    last_kind_ = kind;
    last_overheads_ = {model.issue(op),
                       handshake == Handshake::eager ? model.tail(op) : Seconds(),
                       model.reception(op),
                       model.work(op).value() * Platform::full_speed.value(),
                       traits.source_lane,
                       traits.target_lane,
                       handshake};
  }
  message.kind = last_kind_;
  message.from = op.from;
  message.to = op.to;
  message.overheads = last_overheads_;
  message.landing = model.landing(op);

  const Transfer moved = model.transfer(op);
  const Flow& flow = moved.flow;
  message.tier = moved.tier;
  message.latency = moved.latency;
  message.bytes = flow.bytes;
  message.weight = flow.weight;
  message.cap = flow.cap;
  message.links.resize(flow.bytes > 0 ? flow.resources.size() : 0, boost::container::default_init);
  Rate rate = flow.cap;
  for (size_t i = 0; i < message.links.size(); ++i) {
    message.links[i] = flow.resources[i];
    rate = std::min(rate, platform_.capacities()[flow.resources[i]]);
  }
  message.rate = rate;
  message.duration = flow.bytes > 0 ? Seconds(flow.bytes / rate.value()) : Seconds();
  has_plain_flows_ &= moved.beside.bytes == 0 && (message.links.empty() || rate < unlimited);
}

}  // namespace collsim::rounds

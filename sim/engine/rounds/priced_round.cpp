#include "engine/rounds/priced_round.hpp"

namespace collsim::rounds {

PricedRound::PricedRound(const Schedule& schedule, const Platform& platform, const Costs& costs)
    : platform_(platform), costs_(costs), overheads_(schedule, costs) {
  messages_.reserve(schedule.call.ranks);
}

void PricedRound::price(const ScheduledOp& op, Message& message) {
  CostModel& model = costs_.of(op);
  message.overheads = overheads_.of(op);
  message.kind = overheads_.kind();
  message.from = op.from;
  message.to = op.to;
  message.landing = model.landing(op);

  const Transfer moved = model.transfer(op);
  const Flow& flow = moved.flow;
  message.tier = moved.tier;
  message.latency = moved.latency;
  message.bytes = flow.bytes;
  message.weight = flow.weight;
  message.cap = flow.cap;
  message.links.resize(flow.bytes > 0 ? flow.resources.size() : 0, boost::container::default_init);
  double rate = flow.cap.value();  // std::min would keep a Rate in memory
  for (size_t i = 0; i < message.links.size(); ++i) {
    message.links[i] = flow.resources[i];
    rate = std::min(rate, platform_.capacities()[flow.resources[i]].value());
  }
  message.rate = Rate(rate);
  message.duration = flow.bytes > 0 ? Seconds(flow.bytes / rate) : Seconds();
  has_plain_flows_ &= moved.beside.bytes == 0 && (message.links.empty() || Rate(rate) < unlimited);
}

}  // namespace collsim::rounds

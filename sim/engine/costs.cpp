#include "engine/costs.hpp"

#include "schedule/traffic.hpp"

namespace collsim {

Costs::Costs(const Schedule& schedule, const Platform& platform, Library library)
    : schedule_(schedule), platform_(platform), software_(platform.spec().software.of(library)) {}

Handshake Costs::handshake(const Operation& op) const {
  if (!schedule_.is_two_sided(op)) return Handshake::one_sided;
  if (schedule_.traits_of(op).transport == Transport::buffered) return Handshake::eager;
  if (!software_.eager_limit) return Handshake::synchronous;
  return schedule_.payload(op) <= *software_.eager_limit ? Handshake::eager : Handshake::rendezvous;
}

Seconds Costs::issue(const Operation& op) const {
  if (op.action == Action::compute) return schedule_.traits_of(op).duration;
  return op.is_local() ? Seconds() : software_.send_overhead;
}

Costs::Passage Costs::passage(const Operation& op) {
  if (op.is_local()) return {};
  if (op.from == op.to)
    route_through_switch(op);
  else
    platform_.route(op.from, op.to, schedule_.traits_of(op).rail, route_);
  return {route_.latency, {route_.resources, static_cast<double>(schedule_.payload(op).value())}, route_.tier};
}

Seconds Costs::reception(const Operation& op) const {
  return schedule_.is_two_sided(op) ? software_.receive_overhead : Seconds();
}

Seconds Costs::landing(const Operation& /*op*/) const { return Seconds(); }

void Costs::tally(const Operation& op, const Passage& passage, Timeline& timeline) const {
  if (op.is_local()) return;
  for_each_hop(schedule_, op, [&](const Hop& hop) { timeline.tier_bytes[passage.tier] += hop.bytes; });
  for (const ResourceId link : passage.flow.resources) timeline.link_bytes[link] += passage.flow.bytes;
}

Flow Costs::work(const Operation& op) {
  const DeviceSpec& device = platform_.spec().device;
  Seconds duration;
  if (op.action == Action::reduce) duration = schedule_.payload(op) / device.reduce_rate;
  if (op.action == Action::copy && op.is_local()) duration = schedule_.payload(op) / device.copy_rate;
  if (op.action == Action::compute) duration = schedule_.traits_of(op).flops / device.compute_rate;
  route_.resources = {op.action == Action::compute ? platform_.processor(op.to) : platform_.memory(op.to)};
  return {route_.resources, duration.value() * Platform::full_speed.value()};
}

// The union of the branches. The rank's own share also goes through the switch, so both ways of its port are used.
void Costs::route_through_switch(const Operation& op) {
  const bool outward = op.action == Action::multicast;
  Route branch;
  route_ = {};
  for (const Rank other : schedule_.traits_of(op).group) {
    if (other == op.from) continue;
    platform_.route(outward ? other : op.from, outward ? op.from : other, any_rail, branch);
    route_.resources.push_back(outward ? branch.resources.back() : branch.resources.front());
    platform_.route(outward ? op.from : other, outward ? other : op.from, any_rail, branch);
    route_.resources.insert(route_.resources.end(), branch.resources.begin(), branch.resources.end());
    route_.latency = std::max(route_.latency, branch.latency);
    route_.tier = branch.tier;
  }
  std::ranges::sort(route_.resources);
  route_.resources.erase(std::unique(route_.resources.begin(), route_.resources.end()), route_.resources.end());
}

}  // namespace collsim

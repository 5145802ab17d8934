#include "engine/cost_model.hpp"

#include <algorithm>
#include <map>

#include "engine/aggregation_tree.hpp"

namespace collsim {

CostModel::CostModel(const Schedule& schedule, const Platform& platform, const Software& software)
    : schedule_(schedule), platform_(platform), software_(software) {}

Handshake CostModel::handshake(const ScheduledOp& op) const {
  if (!schedule_.is_two_sided(op)) return Handshake::one_sided;
  if (schedule_.traits_of(op).transport.kind == Transport::Kind::buffered) return Handshake::eager;
  if (!software_.eager_limit) return Handshake::synchronous;
  return is_eager(op) ? Handshake::eager : Handshake::rendezvous;
}

Seconds CostModel::issue(const ScheduledOp& op) const {
  if (op.action == Action::compute) return schedule_.traits_of(op).duration;
  if (op.action == Action::wait || op.is_local()) return {};
  const Seconds overhead = software_.send_overhead * delay_scale_;
  return schedule_.traits_of(op).transport.kind == Transport::Kind::put ? overhead : overhead + buffering(op);
}

Transfer CostModel::plain_transfer(const ScheduledOp& op) {
  const Traits& traits = schedule_.traits_of(op);
  find_route(schedule_, platform_, op, route_);
  return {route_.latency * delay_scale_,
          {route_.resources, CostModel::bytes_on_wire(op), unlimited, static_cast<double>(traits.channels)},
          route_.tier};
}

Transfer CostModel::transfer(const ScheduledOp& op) {
  if (op.is_local()) return {};
  Transfer plain = plain_transfer(op);
  if (schedule_.traits_of(op).transport.kind == Transport::Kind::put) plain.latency = Seconds();
  return plain;
}

Seconds CostModel::reception(const ScheduledOp& op) const {
  return schedule_.is_two_sided(op) ? software_.receive_overhead * delay_scale_ + buffering(op) : Seconds();
}

Seconds CostModel::landing(const ScheduledOp& op) {
  const bool is_put = schedule_.traits_of(op).transport.kind == Transport::Kind::put && !op.is_local();
  return is_put ? plain_transfer(op).latency : Seconds();
}

Seconds CostModel::work(const ScheduledOp& op) const {
  const Traits& traits = schedule_.traits_of(op);
  if (op.action == Action::compute) return traits.flops / platform_.spec().device.compute_rate;
  if (op.action == Action::reduce) return schedule_.payload(op) / reduce_rate(op);
  if (op.action != Action::copy || !op.is_local()) return {};
  // A real broadcast has one buffer, so the root's copy from its input is only the schedule's.
  const bool is_notional =
      schedule_.call_of(op).collective == Collective::broadcast && op.source_buffer == Buffer::input;
  return is_notional ? Seconds() : schedule_.payload(op) / copy_rate(op);
}

int CostModel::count_on_links(const ScheduledOp& /*op*/, const Transfer& moved, double times,
                              std::vector<double>& link_bytes) {
  for (const Flow* flow : {&moved.beside, &moved.flow})
    for (const ResourceId link : flow->resources) link_bytes[link] += flow->bytes * times;
  return moved.tier;
}

MessageCost CostModel::message_cost(const ScheduledOp& op) {
  const Seconds after = landing(op);
  const double bytes = bytes_on_wire(op);
  const Transfer moved = transfer(op);
  const double stripes = moved.flow.bytes > 0 ? bytes / moved.flow.bytes : 1;
  return {moved.latency + after, 1 / stripes / rate_alone(platform_, moved.flow.resources, moved.flow.cap).value()};
}

double CostModel::bytes_on_wire(const ScheduledOp& op) {
  const Traits& traits = schedule_.traits_of(op);
  return static_cast<double>(schedule_.payload(op).value()) * traits.wire_factor +
         static_cast<double>(traits.signal.value());
}

Seconds CostModel::buffering(const ScheduledOp& op) const {
  return schedule_.traits_of(op).pieces.empty() ? Seconds() : schedule_.payload(op) / copy_rate(op);
}

void find_route(const Schedule& schedule, const Platform& platform, const Operation& op, Route& route) {
  if (op.from != op.to) return platform.route(op.from, op.to, schedule.traits_of(op).rail, route);
  if (schedule.traits_of(op).is_in_fabric()) return find_aggregation_tree(schedule, platform, op, route);
  // The rank's own share also goes through the switch, so both ways of its port are used.
  const bool outward = op.action == Action::multicast;
  route = {};
  Route branch;
  for (const Rank other : schedule.traits_of(op).group) {
    if (other == op.from) continue;
    platform.route(outward ? other : op.from, outward ? op.from : other, any_rail, branch);
    route.resources.push_back(outward ? branch.resources.back() : branch.resources.front());
    platform.route(outward ? op.from : other, outward ? other : op.from, any_rail, branch);
    route.resources.insert(route.resources.end(), branch.resources.begin(), branch.resources.end());
    route.latency = std::max(route.latency, branch.latency);
    route.tier = branch.tier;
  }
  std::ranges::sort(route.resources);
  route.resources.erase(std::unique(route.resources.begin(), route.resources.end()), route.resources.end());
}

Rate rate_alone(const Platform& platform, std::span<const ResourceId> links, Rate cap) {
  std::map<ResourceId, double> crossings;
  for (const ResourceId link : links) cap = std::min(cap, platform.capacities()[link] / ++crossings[link]);
  return cap;
}

}  // namespace collsim

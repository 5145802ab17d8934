#include "engine/wire.hpp"

#include "platform/software_stack.hpp"

namespace collsim {

const Crossing& Wire::crossing(const Operation& op) {
  const Traits& traits = schedule_.traits_of(op);
  if (op.from == op.to)
    route_through_switch(op);
  else
    platform_.route(op.from, op.to, traits.rail, crossing_.route);
  crossing_.expansion = traits.wire_factor;
  crossing_.cap = unlimited;
  if (traits.transport == Transport::proxy) crossing_.route.latency += software_.nvshmem.proxy_latency;
  if (is_nccl_protocol(traits.transport)) apply_protocol(op, traits);
  crossing_.route.latency = crossing_.route.latency * software_.delay_scale;
  crossing_.bytes = static_cast<double>(schedule_.payload(op).value()) * crossing_.expansion +
                    static_cast<double>(traits.signal.value());
  return crossing_;
}

void Wire::apply_protocol(const Operation& op, const Traits& traits) {
  const NcclSoftware& nccl = software_.nccl;
  const size_t protocol = static_cast<size_t>(traits.transport) - static_cast<size_t>(Transport::ll);
  const ProtocolCosts& costs = *std::array{&nccl.ll, &nccl.ll128, &nccl.simple, &nccl.nvls}[protocol];
  const double with_flags = std::array{2.0, 128.0 / 120, 1.0, 1.0}[protocol];
  const std::vector<Seat>& seats = platform_.machine().seats;
  crossing_.route.latency += seats[op.from].domain == seats[op.to].domain ? costs.node_latency : costs.network_latency;
  crossing_.expansion *= with_flags / costs.efficiency;
  crossing_.cap = costs.channel_rate * traits.channels * crossing_.expansion;
}

// The union of the branches. The rank's own share also goes through the switch, so both ways of its port are used.
void Wire::route_through_switch(const Operation& op) {
  const bool outward = op.action == Action::multicast;
  Route& route = crossing_.route = {};
  Route branch;
  for (const Rank other : schedule_.traits_of(op).group) {
    if (other == op.from) continue;
    platform_.route(outward ? other : op.from, outward ? op.from : other, any_rail, branch);
    route.resources.push_back(outward ? branch.resources.back() : branch.resources.front());
    platform_.route(outward ? op.from : other, outward ? other : op.from, any_rail, branch);
    route.resources.insert(route.resources.end(), branch.resources.begin(), branch.resources.end());
    route.latency = std::max(route.latency, branch.latency);
    route.tier = branch.tier;
  }
  std::ranges::sort(route.resources);
  route.resources.erase(std::unique(route.resources.begin(), route.resources.end()), route.resources.end());
}

}  // namespace collsim

#include "engine/wire.hpp"

#include "libraries/nccl/slice_costs.hpp"
#include "libraries/nccl/software.hpp"
#include "libraries/nvshmem/software.hpp"
#include "platform/software.hpp"

namespace collsim {

const Crossing& Wire::crossing(const Operation& op) {
  const Traits& traits = schedule_.traits_of(op);
  if (op.from == op.to)
    route_through_switch(op);
  else
    platform_.route(op.from, op.to, traits.rail, crossing_.route);
  crossing_.expansion = traits.wire_factor;
  crossing_.cap = unlimited;
  if (traits.transport == Transport::proxy) crossing_.route.latency += software_.get<NvshmemSoftware>().proxy_latency;
  crossing_.route.latency = crossing_.route.latency * software_.delay_scale;
  crossing_.bytes = static_cast<double>(schedule_.payload(op).value()) * crossing_.expansion +
                    static_cast<double>(traits.signal.value());
  crossing_.pause = Seconds();
  crossing_.nic_bytes = 0;
  if (is_nccl_protocol(traits.transport)) apply_protocol(op, traits);
  return crossing_;
}

Seconds Wire::kernel_time(const Operation& op) const {
  if (op.action != Action::wait) return {};
  const Traits& traits = schedule_.traits_of(op);
  if (traits.threads == 0) return schedule_.payload(op) / software_.get<NcclSoftware>().simple.channel_rate;
  // The host queues the next kernel while this one runs, so only what the call's overhead does not cover is left.
  const Seconds covered = software_.get<NcclSoftware>().call_overhead * software_.delay_scale;
  return std::max(Seconds(), launch_time(platform_, traits.channels) - covered);
}

void Wire::apply_protocol(const Operation& op, const Traits& traits) {
  constexpr Bytes largest_slice = 1_MiB;
  constexpr int window = 8;
  const Bytes payload = schedule_.payload(op);
  const int64_t share = ceil_div(payload.value(), traits.channels);
  const int64_t slices = std::max(ceil_div(traits.messages, traits.channels), ceil_div(share, largest_slice.value()));
  const Bytes slice(ceil_div(share, slices));
  const SliceCosts costs = slice_costs(platform_, op, traits, slice);
  // The slice was rounded up to whole bytes.
  const double count = payload == Bytes() ? 1.0 * traits.channels
                                          : static_cast<double>(payload.value()) / static_cast<double>(slice.value());
  crossing_.route.latency += costs.latency;
  crossing_.pause = costs.pause * static_cast<double>(slices);
  crossing_.bytes = costs.bytes * count + static_cast<double>(traits.signal.value());
  if (payload > Bytes()) crossing_.expansion = costs.bytes / static_cast<double>(slice.value());

  Seconds each = costs.least_time;
  if (!traits.stream && slices > window) each = std::max(each, (each + crossing_.route.latency) / window);
  if (each > Seconds() && costs.bytes > 0) crossing_.cap = Rate(costs.bytes * traits.channels / each.value());
  if (!costs.delays_nics() || crossing_.route.resources.empty()) return;

  crossing_.nics = platform_.network().nic_links(crossing_.route);
  const Rate nic = std::min(platform_.capacities()[crossing_.nics[0]], platform_.capacities()[crossing_.nics[1]]);
  const Seconds occupied = costs.nic_time(nic) * count;
  crossing_.nic_bytes = nic.value() * occupied.value();
  if (crossing_.bytes > 0) crossing_.cap = std::min(crossing_.cap, Rate(crossing_.bytes / occupied.value()));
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

#include "libraries/nccl/costs.hpp"

#include <algorithm>

namespace collsim {
namespace {

// An alltoall is a group of sends and receives, each of which the host prepares on its own.
int peers_in(const Call& call) { return call.definition().has_block_per_pair() ? call.ranks - 1 : 0; }

}  // namespace

NcclCosts::NcclCosts(const Schedule& schedule, const Platform& platform)
    : CostModel(schedule, platform, platform.spec().software->get<NcclSoftware>()) {
  for (const Traits& traits : schedule.traits) is_own_.push_back(nccl::is_own(traits.transport));
  // One thread of the proxy serves all of a GPU's connections across the network, one after another.
  const std::vector<Slot>& slots = platform.machine().slots;
  for (const GroupCall& made : schedule.as_program().calls) {
    const auto is_far = [&](Rank peer) { return slots[peer].domain != slots[made.members[0]].domain; };
    const int64_t far_peers = peers_in(made.call) > 0 ? std::ranges::count_if(made.members, is_far) : 0;
    proxy_times_.push_back(nccl_.proxy_time_per_peer * delay_scale_ * far_peers);
  }
}

// Only a wait costs anything before it starts: one with threads stands for the kernel's launch, and one with a count
// for the copy with which the kernel ends.
Seconds NcclCosts::issue(const ScheduledOp& op) const {
  if (!is_own(op) || op.action == Action::compute) return CostModel::issue(op);
  if (op.action != Action::wait) return {};
  const Traits& traits = schedule_.traits_of(op);
  if (traits.threads == 0) return schedule_.payload(op) / nccl_.simple.channel_rate;
  // The host queues the next kernel while this one runs, so only what the call's overhead does not cover is left.
  const Seconds launch = (nccl_.launch_time + nccl_.launch_time_per_channel * traits.channels +
                          nccl_.launch_time_per_peer * peers_in(schedule_.call_of(op))) *
                         nccl_.gpus_per_thread * delay_scale_;
  return std::max({Seconds(), launch - nccl_.call_overhead * delay_scale_, proxy_times_[traits.call]});
}

Transfer NcclCosts::transfer(const ScheduledOp& op) {
  if (!is_own(op)) return CostModel::transfer(op);
  if (op.action == Action::circulate) return {Seconds(), streams_.circulation(op)};
  if (op.is_local() || is_ring_hop(schedule_, op)) return {};
  const HopCosts& hop = pricer_.hop_costs(op);
  const Traits& traits = schedule_.traits_of(op);
  const Rate cap = has_many_slices(schedule_, traits) ? streams_.cap(op, hop) : hop.cap;
  Transfer moved{
      hop.pause, {hop.route.resources, hop.bytes, cap, static_cast<double>(traits.channels)}, hop.route.tier};
  if (hop.nic_bytes > 0) split_at_nics(hop, moved);
  return moved;
}

// A flow loads all its links alike, but a NIC's time for its messages must load no other link. So the NICs get a flow
// of their own. The one that its links hold up longer comes first, since analyses look at that one.
void NcclCosts::split_at_nics(const HopCosts& hop, Transfer& moved) {
  const auto on_links = [&](const Flow& flow) {
    double time = 0;
    for (const ResourceId link : flow.resources)
      time = std::max(time, flow.bytes / platform_.capacities()[link].value());
    return time;
  };
  Flow rest = moved.flow;
  other_links_ = hop.route.resources;
  for (const ResourceId nic : hop.nics) std::erase(other_links_, nic);
  rest.resources = other_links_;
  Flow at_nics{hop.nic_links(), hop.nic_bytes, unlimited, rest.weight};
  const double alone = std::max({on_links(at_nics), on_links(rest), rest.bytes / rest.cap.value()});
  at_nics.cap = Rate(at_nics.bytes / alone);
  rest.cap = Rate(rest.bytes / alone);
  moved.flow = at_nics;
  if (other_links_.empty()) return;
  moved.beside = rest;
  if (on_links(rest) > on_links(at_nics)) std::swap(moved.flow, moved.beside);
}

Seconds NcclCosts::landing(const ScheduledOp& op) {
  if (!is_own(op) || op.is_local()) return CostModel::landing(op);
  if (is_in_exchange(schedule_, op)) return streams_.longest_latency(op);
  return is_ring_hop(schedule_, op) ? streams_.drain(op) : pricer_.hop_costs(op).route.latency;
}

int NcclCosts::count_on_links(const ScheduledOp& op, const Transfer& moved, double times,
                              std::vector<double>& link_bytes) {
  if (!is_own(op) || !is_ring_hop(schedule_, op)) return CostModel::count_on_links(op, moved, times, link_bytes);
  const HopCosts& hop = pricer_.hop_costs(op);
  for (const ResourceId link : hop.route.resources) link_bytes[link] += hop.bytes * times;
  if (hop.nic_bytes > 0)
    for (const ResourceId nic : hop.nic_links()) link_bytes[nic] += (hop.nic_bytes - hop.bytes) * times;
  return hop.route.tier;
}

// NCCL's formulas have a slice for a message, so a stream's pace is left out.
MessageCost NcclCosts::message_cost(const ScheduledOp& op) {
  if (!is_own(op)) return CostModel::message_cost(op);
  const HopCosts& hop = pricer_.hop_costs(op);
  const double expansion = hop.expansion / schedule_.traits_of(op).wire_factor;
  return {hop.route.latency, expansion / rate_alone(platform_, hop.route.resources, hop.cap).value()};
}

double NcclCosts::bytes_on_wire(const ScheduledOp& op) {
  return is_own(op) ? pricer_.hop_costs(op).bytes : CostModel::bytes_on_wire(op);
}

}  // namespace collsim

#include "engine/costs.hpp"

#include "schedule/traffic.hpp"

namespace collsim {

Costs::Costs(const Schedule& schedule, const Platform& platform, Library library)
    : schedule_(schedule),
      platform_(platform),
      software_(platform.spec().software->of(library)),
      wire_(schedule, platform),
      streams_(schedule, platform) {}

Handshake Costs::handshake(const Operation& op) const {
  const Transport transport = schedule_.traits_of(op).transport;
  if (op.from == op.to || op.action > Action::reduce) return Handshake::one_sided;
  if (transport == Transport::buffered || transport == Transport::proxy) return Handshake::eager;
  if (transport != Transport::message) return Handshake::one_sided;
  if (!software_.eager_limit) return Handshake::synchronous;
  return schedule_.payload(op) <= *software_.eager_limit ? Handshake::eager : Handshake::rendezvous;
}

Seconds Costs::issue(const Operation& op) const {
  const Traits& traits = schedule_.traits_of(op);
  if (op.action == Action::compute) return traits.duration;
  if (op.is_local() || is_nccl_protocol(traits.transport)) return Seconds();
  const bool by_proxy = traits.transport == Transport::proxy;
  return (by_proxy ? platform_.spec().software->nvshmem.proxy_overhead : software_.send_overhead) * delay_scale_;
}

Costs::Passage Costs::passage(const Operation& op) {
  if (op.action == Action::circulate) return {Seconds(), streams_.circulation(op)};
  if (op.is_local() || is_ring_hop(op)) return {};
  const Crossing& crossing = wire_.crossing(op);
  const Traits& traits = schedule_.traits_of(op);
  const Rate cap = traits.stream && traits.messages > traits.channels ? streams_.cap(op, crossing) : crossing.cap;
  return {flows_first(op) ? Seconds() : crossing.route.latency,
          {crossing.route.resources, crossing.bytes, cap, static_cast<double>(traits.channels)},
          crossing.route.tier};
}

Seconds Costs::reception(const Operation& op) const {
  return schedule_.is_two_sided(op) ? software_.receive_overhead * delay_scale_ : Seconds();
}

Seconds Costs::landing(const Operation& op) const {
  if (!flows_first(op) || op.is_local()) return Seconds();
  return is_ring_hop(op) ? streams_.drain(op) : wire_.crossing(op).route.latency;
}

Flow Costs::work(const Operation& op) {
  const Traits& traits = schedule_.traits_of(op);
  if (is_nccl_protocol(traits.transport)) return {};
  const DeviceSpec& device = platform_.spec().device;
  Seconds duration;
  if (op.action == Action::reduce) duration = schedule_.payload(op) / device.reduce_rate;
  if (op.action == Action::copy && op.is_local())
    duration = schedule_.payload(op) * traits.wire_factor / std::min(device.copy_rate, wire_.copy_rate(traits));
  if (op.action == Action::compute) duration = traits.flops / device.compute_rate;
  device_ = op.action == Action::compute ? platform_.processor(op.to) : platform_.memory(op.to);
  return {{&device_, 1}, duration.value() * Platform::full_speed.value()};
}

void Costs::tally(const Operation& op, const Passage& passage, Timeline& timeline) const {
  const auto add = [&](int tier, std::span<const ResourceId> links, double bytes) {
    for_each_hop(schedule_, op, [&](const Hop& hop) { timeline.tier_bytes[tier] += hop.bytes; });
    for (const ResourceId link : links) timeline.link_bytes[link] += bytes;
  };
  if (op.is_local()) return;
  if (!is_ring_hop(op)) return add(passage.tier, passage.flow.resources, passage.flow.bytes);
  const Crossing& crossing = wire_.crossing(op);
  add(crossing.route.tier, crossing.route.resources, crossing.bytes);
}

bool Costs::is_ring_hop(const Operation& op) const {
  const Stream* stream = schedule_.traits_of(op).stream.get();
  return stream && !stream->laps.empty();
}

bool Costs::flows_first(const Operation& op) const {
  const Transport transport = schedule_.traits_of(op).transport;
  return transport == Transport::put || is_nccl_protocol(transport);
}

}  // namespace collsim

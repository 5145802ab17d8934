#include "engine/costs.hpp"

#include "libraries/library.hpp"
#include "libraries/mpi/software.hpp"
#include "schedule/traffic.hpp"

namespace collsim {
namespace {

// Under another library, a message has only that library's overheads and eager limit.
MpiSoftware message_software(const SoftwareStack& software, Library library) {
  if (library == Library::mpich || library == Library::openmpi) return software.get<MpiSoftware>();
  MpiSoftware plain;
  plain.eager_limit = module_of(library).software(software).eager_limit;
  return plain;
}

}  // namespace

Costs::Costs(const Schedule& schedule, const Platform& platform, Library library)
    : schedule_(schedule),
      platform_(platform),
      software_(module_of(library).software(*platform.spec().software)),
      wire_(schedule, platform),
      streams_(schedule, platform),
      mpi_(schedule, platform, message_software(*platform.spec().software, library)),
      nvshmem_(schedule, platform) {}

Handshake Costs::handshake(const Operation& op) const {
  const Transport transport = schedule_.traits_of(op).transport;
  if (op.from == op.to || op.action > Action::reduce) return Handshake::one_sided;
  if (transport == Transport::buffered || transport == Transport::proxy) return Handshake::eager;
  if (transport != Transport::message) return Handshake::one_sided;
  if (!software_.eager_limit) return Handshake::synchronous;
  return mpi_.is_eager(op) ? Handshake::eager : Handshake::rendezvous;
}

Seconds Costs::issue(const Operation& op) const {
  const Traits& traits = schedule_.traits_of(op);
  if (op.action == Action::compute) return traits.duration;
  if (is_nccl_protocol(traits.transport)) return wire_.kernel_time(op);
  if (op.action == Action::wait) return Seconds();
  if (traits.threads > 0 || (traits.transport == Transport::proxy && !op.is_local()))
    return nvshmem_.issue(op) * delay_scale_;
  if (op.is_local()) return Seconds();
  if (traits.transport == Transport::put) return software_.send_overhead * delay_scale_;
  const Seconds asking = handshake(op) == Handshake::rendezvous ? mpi_.rendezvous_overhead() : Seconds();
  return (software_.send_overhead + asking) * delay_scale_ + mpi_.buffering(op);
}

Costs::Passage Costs::passage(const Operation& op) {
  if (op.action == Action::circulate) return {Seconds(), streams_.circulation(op)};
  if (op.is_local() || is_ring_hop(op)) return {};
  const Crossing& crossing = wire_.crossing(op);
  const Traits& traits = schedule_.traits_of(op);
  if (schedule_.is_two_sided(op))
    return {mpi_.latency(op, crossing.route), mpi_.flow(op, crossing), crossing.route.tier};
  Rate cap = traits.stream && traits.messages > traits.channels ? streams_.cap(op, crossing) : crossing.cap;
  if (traits.transport == Transport::put && traits.threads > 0) cap = nvshmem_.copy_rate(traits);
  Passage passage{flows_first(op) ? crossing.pause : crossing.route.latency,
                  {crossing.route.resources, crossing.bytes, cap, static_cast<double>(traits.channels)},
                  crossing.route.tier};
  if (crossing.nic_bytes > 0) split_at_nics(crossing, passage);
  return passage;
}

// A flow loads all its links alike, but a NIC's time for its messages must load no other link. So the NICs get a flow
// of their own. The one that its links hold up longer comes first, since analyses look at that one.
void Costs::split_at_nics(const Crossing& crossing, Passage& passage) {
  const auto on_links = [&](const Flow& flow) {
    double time = 0;
    for (const ResourceId link : flow.resources)
      time = std::max(time, flow.bytes / platform_.capacities()[link].value());
    return time;
  };
  Flow rest = passage.flow;
  other_links_ = crossing.route.resources;
  for (const ResourceId nic : crossing.nics) std::erase(other_links_, nic);
  rest.resources = other_links_;
  Flow at_nics{crossing.nic_links(), crossing.nic_bytes, unlimited, rest.weight};
  const double alone = std::max({on_links(at_nics), on_links(rest), rest.bytes / rest.cap.value()});
  at_nics.cap = Rate(at_nics.bytes / alone);
  rest.cap = Rate(rest.bytes / alone);
  passage.flow = at_nics;
  if (other_links_.empty()) return;
  passage.beside = rest;
  if (on_links(rest) > on_links(at_nics)) std::swap(passage.flow, passage.beside);
}

Seconds Costs::reception(const Operation& op) const {
  return schedule_.is_two_sided(op) ? software_.receive_overhead * delay_scale_ + mpi_.buffering(op) : Seconds();
}

Seconds Costs::landing(const Operation& op) const {
  if (!flows_first(op) || op.is_local()) return Seconds();
  return is_ring_hop(op) ? streams_.drain(op) : wire_.crossing(op).route.latency;
}

Flow Costs::work(const Operation& op) {
  const Traits& traits = schedule_.traits_of(op);
  if (is_nccl_protocol(traits.transport)) return {};
  Seconds duration = mpi_.work(op);
  if (op.action == Action::copy && op.is_local() && traits.threads > 0) duration = nvshmem_.local_copy(op);
  if (op.action == Action::compute) duration = traits.flops / platform_.spec().device.compute_rate;
  device_ = op.action == Action::compute ? platform_.processor(op.to) : platform_.memory(op.to);
  return {{&device_, 1}, duration.value() * Platform::full_speed.value()};
}

void Costs::tally(const Operation& op, const Passage& passage, Timeline& timeline) const {
  const auto add = [&](int tier, std::span<const ResourceId> links, double bytes) {
    for_each_hop(schedule_, op, [&](const Hop& hop) { timeline.tier_bytes[tier] += hop.bytes; });
    for (const ResourceId link : links) timeline.link_bytes[link] += bytes;
  };
  if (op.is_local()) return;
  for (const ResourceId link : passage.beside.resources) timeline.link_bytes[link] += passage.beside.bytes;
  if (!is_ring_hop(op)) return add(passage.tier, passage.flow.resources, passage.flow.bytes);
  const Crossing& crossing = wire_.crossing(op);
  add(crossing.route.tier, crossing.route.resources, crossing.bytes);
  if (crossing.nic_bytes == 0) return;
  for (const ResourceId nic : crossing.nic_links()) timeline.link_bytes[nic] += crossing.nic_bytes - crossing.bytes;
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

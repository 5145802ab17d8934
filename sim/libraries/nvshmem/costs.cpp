#include "libraries/nvshmem/costs.hpp"

#include <algorithm>

namespace collsim {

// A fence empties the cache, and only calls that signal have fences.
NvshmemCosts::NvshmemCosts(const Schedule& schedule, const Platform& platform)
    : CostModel(schedule, platform, platform.spec().software->get<NvshmemSoftware>()) {
  for (const GroupCall& made : schedule.as_program().calls)
    cache_factors_.push_back(nvshmem_.cache.time_factor(made.call));
  for (const Traits& traits : schedule.traits)
    if (traits.signal > Bytes()) cache_factors_[traits.call] = 1;
}

Handshake NvshmemCosts::handshake(const ScheduledOp& op) const {
  return by_proxy(op) && op.from != op.to && op.action <= Action::reduce ? Handshake::eager : CostModel::handshake(op);
}

Seconds NvshmemCosts::issue(const ScheduledOp& op) const {
  const Traits& traits = schedule_.traits_of(op);
  const bool by_threads = traits.threads > 0 || (by_proxy(op) && !op.is_local());
  if (!by_threads || op.action == Action::compute || op.action == Action::wait) return CostModel::issue(op);
  const bool signals = traits.signal > Bytes();
  if (op.is_local() && signals)
    return (nvshmem_.fence_overhead + (by_proxy(op) ? nvshmem_.proxy_latency : Seconds())) * delay_scale_;
  if (by_proxy(op)) return nvshmem_.proxy_overhead * delay_scale_;
  return (signals && op.count > 0 ? 2 * nvshmem_.send_overhead + nvshmem_.fence_overhead : nvshmem_.send_overhead) *
         delay_scale_;
}

Transfer NvshmemCosts::transfer(const ScheduledOp& op) {
  const Traits& traits = schedule_.traits_of(op);
  Transfer put = CostModel::transfer(op);
  if (by_proxy(op) && !op.is_local()) put.latency = (route_.latency + nvshmem_.proxy_latency) * delay_scale_;
  if (traits.transport == Transport::put && traits.threads > 0) put.flow.cap = thread_rate(traits);
  return put;
}

Seconds NvshmemCosts::work(const ScheduledOp& op) const {
  const Traits& traits = schedule_.traits_of(op);
  if (op.action > Action::reduce || !op.is_local() || traits.threads == 0) return CostModel::work(op);
  if (op.action == Action::reduce) return schedule_.payload(op) / std::min(reduce_rate(op), thread_rate(traits));
  const Rate rate = thread_rate(traits) * (traits.wire_factor > 1 ? nvshmem_.pack_efficiency : 1);
  return schedule_.payload(op) * traits.wire_factor / std::min(copy_rate(op), rate);
}

}  // namespace collsim

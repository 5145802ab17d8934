#include "libraries/nvshmem/costs.hpp"

#include "libraries/nvshmem/software.hpp"
#include "platform/software.hpp"

namespace collsim {

// A fence empties the cache, and only calls that signal have fences.
NvshmemCosts::NvshmemCosts(const Schedule& schedule, const Platform& platform)
    : schedule_(schedule),
      software_(platform.spec().software->get<NvshmemSoftware>()),
      device_rate_(platform.spec().device.copy_rate) {
  for (const CallShape& shape : schedule.calls()) cache_factors_.push_back(software_.cache.time_factor(shape.call));
  for (const Traits& traits : schedule.traits)
    if (traits.signal > Bytes()) cache_factors_[traits.call] = 1;
}

Seconds NvshmemCosts::issue(const Operation& op) const {
  const Traits& traits = schedule_.traits_of(op);
  const bool by_proxy = traits.transport == Transport::proxy;
  const bool signals = traits.signal > Bytes();
  if (op.is_local() && signals) return software_.fence_overhead + (by_proxy ? software_.proxy_latency : Seconds());
  if (by_proxy) return software_.proxy_overhead;
  if (signals && op.count > 0) return 2 * software_.send_overhead + software_.fence_overhead;
  return software_.send_overhead;
}

Rate NvshmemCosts::copy_rate(const Traits& traits) const {
  return software_.rate_of(traits.threads) / cache_factors_[traits.call];
}

Seconds NvshmemCosts::local_copy(const Operation& op) const {
  const Traits& traits = schedule_.traits_of(op);
  const Rate rate = copy_rate(traits) * (traits.wire_factor > 1 ? software_.pack_efficiency : 1);
  return schedule_.payload(op) * traits.wire_factor / std::min(device_rate_, rate);
}

}  // namespace collsim

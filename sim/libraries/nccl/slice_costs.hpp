#pragma once

#include "platform/platform.hpp"
#include "schedule/schedule.hpp"

namespace collsim {

/// What one slice of one channel costs on a hop under NCCL's protocols, in the order in which it is paid
/// (docs/nccl.md).
struct SliceCosts {
  Seconds pause;         ///< during which the hop sends nothing
  double bytes = 0;      ///< that then flow
  Seconds least_time;    ///< for that flow, however fast the links are
  Seconds latency;       ///< after it, beyond the route's own
  Seconds nic_overhead;  ///< occupies each NIC beside those bytes
  Seconds nic_gap;       ///< the least that a NIC spends on the slice

  bool delays_nics() const { return nic_overhead > Seconds() || nic_gap > Seconds(); }
  /// For how long the slice occupies a NIC of that rate.
  Seconds nic_time(Rate nic) const { return std::max(Seconds(bytes / nic.value()) + nic_overhead, nic_gap); }
};

SliceCosts slice_costs(const Platform& platform, const Operation& hop, const Traits& traits, Bytes slice);

/// How long the host thread of a rank needs to queue a kernel of that many channels on each of its GPUs.
Seconds launch_time(const Platform& platform, int channels);

}  // namespace collsim

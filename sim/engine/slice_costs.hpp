#pragma once

#include "platform/platform.hpp"
#include "schedule/schedule.hpp"

namespace collsim {

/// What one slice of one channel costs on a hop under NCCL's protocols, in the order in which it is paid
/// (docs/nccl.md).
struct SliceCosts {
  Seconds pause;       ///< during which the hop sends nothing
  double bytes = 0;    ///< that then flow, counting a NIC's time for the message as bytes
  Seconds least_time;  ///< for that flow, however fast the links are
  Seconds latency;     ///< after it, beyond the route's own
};

SliceCosts slice_costs(const Platform& platform, const Operation& hop, const Traits& traits, Bytes slice);

/// How long the host thread of a rank needs to queue a kernel of that many channels on each of its GPUs.
Seconds launch_time(const Platform& platform, int channels);

}  // namespace collsim

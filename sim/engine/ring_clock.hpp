#pragma once

#include <vector>

#include "schedule/schedule.hpp"

namespace collsim {

struct RingHop {
  Seconds latency;
  Rate rate;  ///< of one channel's payload
};

/// When each hop of a ring delivers its last slice, if all start at once and keep their rates. It follows the slices
/// for a bounded number of steps, and takes the steady period for the rest.
std::vector<Seconds> ring_finishing_times(const std::vector<RingHop>& hops, const Stream& stream);

}  // namespace collsim

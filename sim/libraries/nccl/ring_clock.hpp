#pragma once

#include <vector>

#include "core/units.hpp"

namespace collsim {

/// One slice on one hop.
struct SliceTimes {
  Seconds sending;  ///< for which it occupies the hop
  Seconds latency;
  Seconds flowing;  ///< the part of sending for which it uses the links
};

/// Steps of a ring that are all alike.
struct TimedSteps {
  int64_t steps = 0;
  std::vector<std::vector<SliceTimes>> slices;  ///< of one step, each by hop
};

/// When each hop of a ring delivers its last slice, if all start at once and have `window` slices in flight at most.
/// It follows the slices for a bounded number of steps, and takes the steady period for the rest.
std::vector<Seconds> ring_finishing_times(const std::vector<TimedSteps>& steps, int window);

}  // namespace collsim

#pragma once

#include <optional>
#include <string>

#include "platform/platform.hpp"
#include "schedule/call.hpp"

namespace collsim {

/// A time that no algorithm can beat: some bytes must get into or out of a part of the machine, through its links.
struct LowerBound {
  Seconds latency;  ///< of entering the call, and of the shortest route across
  Bytes bytes;
  Rate rate = unlimited;
  std::string crossing;  ///< "leave rank 0"

  Seconds time() const { return latency + bytes / rate; }
};

/// The highest such bound over ranks, nodes and pods, and narrowest_cut(). None for work that is no collective, or that
/// moves nothing.
std::optional<LowerBound> lower_bound(const Call& call, const Platform& platform, Library library);

}  // namespace collsim

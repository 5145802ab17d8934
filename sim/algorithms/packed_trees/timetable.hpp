#pragma once

#include <functional>
#include <vector>

#include "algorithms/packed_trees/hops.hpp"

namespace collsim::packed_trees {

/// One slice crossing one hop, from a sending lane of one rank to a receiving lane of the next.
struct SliceTransfer {
  int hop = 0;
  int slice = 0;
  int source_lane = 0;  ///< a rank's sending lanes are numbered from 0, and so are its receiving lanes
  int target_lane = 0;
};

struct Timetable {
  /// As they start, so that each comes after those that feed it, and after those before it on its lanes.
  std::vector<SliceTransfer> transfers;
  std::vector<Rate> rates;  ///< by connection, what each of its transfers is planned to get
};

struct Slicing {
  int slices = 1;  ///< of each tree's share
  Bytes size;      ///< of one
  /// The most that the library can be counted on to give one transfer.
  std::function<Rate(const Connection&)> rate_limit;
};

/// List scheduling: a transfer starts when its slice is there and each link of its route has room for it.
Timetable plan_transfers(const HopGraph& graph, const std::vector<Rate>& link_rates, const Slicing& slicing);

}  // namespace collsim::packed_trees

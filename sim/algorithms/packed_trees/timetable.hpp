#pragma once

#include <functional>
#include <vector>

#include "algorithms/packed_trees/hops.hpp"

namespace collsim::packed_trees {

/// What a transfer holds at one end, while no other does. The same number means the same in every timetable.
struct TransferEnd {
  int64_t lane = 0;  ///< of its rank; a lane serves every peer behind one of the rank's links
  int64_t slot = 0;  ///< of the bottleneck in that half of its route, which other ranks may share
};

/// One slice crossing one hop.
struct SliceTransfer {
  int hop = 0;
  int slice = 0;
  Rate rate;  ///< that it is planned to get
  TransferEnd source;
  TransferEnd target;
};

struct Timetable {
  /// As they start, so that each comes after those that feed it, and after those before it in its lanes and slots.
  std::vector<SliceTransfer> transfers;
  Seconds length;
};

struct Slicing {
  int slices = 1;  ///< of each tree's share
  Bytes size;      ///< of one
  /// Roughly, the time that a transfer holds its slots without moving data.
  std::function<Seconds(const Connection&)> overhead;
  /// The most that the library can be counted on to give one transfer.
  std::function<Rate(const Connection&)> rate_limit;
};

/// List scheduling: a transfer starts when its slice is there and each link of its route has room for it.
Timetable plan_transfers(const HopGraph& graph, const std::vector<Rate>& link_rates, const Slicing& slicing);

}  // namespace collsim::packed_trees

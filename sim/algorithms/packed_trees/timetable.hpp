#pragma once

#include <vector>

#include "algorithms/packed_trees/packing.hpp"

namespace collsim::packed_trees {

/// All that one rank sends to another.
struct Connection {
  Rank from = 0;
  Rank to = 0;
  int transfers = 0;
};

/// One slice of a tree's share, crossing one arc.
struct SliceTransfer {
  int tree = 0;
  int slice = 0;
  int connection = 0;
  bool is_sum = false;  ///< and so on its way to the root
};

struct Timetable {
  std::vector<Connection> connections;
  /// Each comes after all that bring its slice to its sender.
  std::vector<SliceTransfer> transfers;
};

/// The order in which the transfers would start, if each connection took one at a time at its share of the links.
Timetable order_transfers(const ArcGraph& graph, const TreePacking& packing, int slices, Collective collective);

}  // namespace collsim::packed_trees

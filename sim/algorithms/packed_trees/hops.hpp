#pragma once

#include <vector>

#include "algorithms/packed_trees/packing.hpp"

namespace collsim::packed_trees {

/// One direction of one arc of one tree. Each slice of the tree's share crosses it.
struct TreeHop {
  int tree = 0;
  int connection = 0;
  bool is_sum = false;  ///< and so leads towards the root
  int feeds = 0;        ///< the hops that must have brought a slice before this one sends it
  int ahead = 0;        ///< the most hops that follow it in a row
  std::vector<int> fed;
};

/// What must be sent, and after what.
struct HopGraph {
  std::vector<Connection> connections;
  std::vector<TreeHop> hops;
};

HopGraph hops_of(const ArcGraph& graph, const TreePacking& packing, Collective collective);

}  // namespace collsim::packed_trees

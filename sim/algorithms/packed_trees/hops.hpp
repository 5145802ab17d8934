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

/// Of an allreduce: its sums alone, or the rest. `numbers` gets the place that each had.
HopGraph half_of(const HopGraph& graph, bool sums, std::vector<int>& numbers);

/// The same hops with time running backwards: each waits for those that it fed.
HopGraph backwards(const HopGraph& graph);

}  // namespace collsim::packed_trees

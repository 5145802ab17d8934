#pragma once

#include <vector>

#include "algorithms/packed_trees/arcs.hpp"

namespace collsim::packed_trees {

/// Spanning trees that each carry the same number of bytes, and together load the links as evenly as the search could.
struct TreePacking {
  /// Tree t has its root at rank t mod p. It lists its arcs, each after the one that leads to its parent.
  std::vector<std::vector<int>> trees;
  /// By link, the time that it is busy for each byte that a tree carries.
  std::vector<double> busy;
};

/// Grows each tree again and again, while the price of a link rises ever more steeply with its load.
TreePacking pack_trees(const ArcGraph& graph, int trees_per_root);

}  // namespace collsim::packed_trees

#pragma once

#include "libraries/nccl/schedules/search.hpp"

namespace collsim::nccl {

/// One way through a node: in by a NIC, then every GPU in turn.
struct Path {
  std::vector<Rank> ranks;
  int nic = 0;
};

/// By node, then by path.
using Paths = std::vector<std::vector<Path>>;

/// The chains of the tree algorithm, top first.
Paths tree_paths(const Search& search, const Machine& machine);

/// A ring through all nodes.
struct Ring {
  std::vector<Rank> ranks;
  std::vector<int> rails;  ///< of the hop that leaves each position

  friend bool operator==(const Ring&, const Ring&) = default;
};

/// One for each path.
std::vector<Ring> rings(const Search& search, const Machine& machine);

/// The parent of each node in one of the two binary trees; -1 for the root.
struct NodeTree {
  NodeTree(int nodes, bool second);

  std::vector<int> parent;
  std::vector<bool> is_first_child;
  std::vector<int> upward;  ///< the nodes, each before its parent
};

}  // namespace collsim::nccl

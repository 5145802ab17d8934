#pragma once

#include <vector>

#include "platform/machine.hpp"
#include "platform/network.hpp"

namespace collsim::packed_trees {

/// The way from one rank to another.
struct Connection {
  Rank from = 0;
  Rank to = 0;
  int rail = any_rail;
  Seconds latency;
  std::vector<ResourceId> links;  ///< indices into ArcGraph::rates
};

/// A way for a tree to go from one rank to the next. Blocks go down it, sums go up it, and in an allreduce both do.
struct TreeArc {
  Rank parent = 0;
  Rank child = 0;
  std::vector<ResourceId> links;        ///< of all its connections
  std::vector<Connection> connections;  ///< that down, that up, or both in this order
};

/// The arcs that trees may use. They lead from every rank to every other.
struct ArcGraph {
  std::vector<TreeArc> arcs;
  std::vector<std::vector<int>> leaving;  ///< by rank, indices into `arcs`
  std::vector<Rate> rates;                ///< of the links that any of them crosses

  int ranks() const { return static_cast<int>(leaving.size()); }
};

/// Follows the platform's own routes. It leaves out an arc whose route is that of two others, and where a rank has many
/// arcs over the same links, as through a switch, it keeps a few. `avoids_stripes` is for a library that would spread a
/// message over several NICs.
ArcGraph arcs_of(const Machine& machine, Collective collective, bool avoids_stripes = false);

}  // namespace collsim::packed_trees

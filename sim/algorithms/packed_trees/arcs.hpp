#pragma once

#include <vector>

#include "platform/machine.hpp"
#include "platform/network.hpp"

namespace collsim::packed_trees {

/// A way for a tree to go from one rank to the next. Blocks go down it, sums go up it, and in an allreduce both do.
struct TreeArc {
  Rank parent = 0;
  Rank child = 0;
  std::vector<ResourceId> links;  ///< of the routes that the data takes; indices into ArcGraph::rates
  int links_down = 0;  ///< so many of them lead to the child, and the rest back
};

/// The arcs that trees may use. They lead from every rank to every other.
struct ArcGraph {
  std::vector<TreeArc> arcs;
  std::vector<std::vector<int>> leaving;  ///< by rank, indices into `arcs`
  std::vector<Rate> rates;                ///< of the links that any of them crosses

  int ranks() const { return static_cast<int>(leaving.size()); }
};

/// Follows the platform's own routes. It leaves out an arc whose route is that of two others, and where a rank has many
/// arcs over the same links, as through a switch, it keeps a few.
ArcGraph arcs_of(const Machine& machine, Collective collective);

}  // namespace collsim::packed_trees
#include <cstdlib>
#define KNOB(name, fallback)                                                               \
  ([] {                                                                                    \
    static const double v = std::getenv(name) ? std::atof(std::getenv(name)) : (fallback); \
    return v;                                                                              \
  }())

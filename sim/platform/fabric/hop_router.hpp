#pragma once

#include <unordered_map>

#include "platform/graph.hpp"

namespace collsim {

/// Finds paths of the fewest links by breadth-first search, which is quick enough for thousands of switches. Each arc
/// has its reverse. It keeps the distances to recent targets, and so is not for several threads at once.
class HopRouter {
 public:
  HopRouter(int vertices, const std::vector<Arc>& arcs);

  int vertices() const { return static_cast<int>(arcs_.size()); }
  const std::vector<int>& neighbours(int vertex) const { return neighbours_[vertex]; }
  /// By vertex; -1 where there is no path. It holds until the next call.
  const std::vector<int>& hops_to(int target) const;
  /// Every link on any shortest path from one of the `sources`, once.
  std::vector<ResourceId> links_towards(std::vector<int> sources, int target) const;
  /// Appends a shortest path, which must exist. Each step takes the fastest link, and `hash` chooses among equals.
  void append_path(int from, int to, uint64_t hash, std::vector<ResourceId>& links) const;
  /// One of each set of `vertices` with the same neighbours. Its paths are the others' too, but for the last link.
  std::vector<int> distinct(const std::vector<int>& vertices) const;

 private:
  std::vector<std::vector<Arc>> arcs_;        ///< by the vertex that they leave
  std::vector<std::vector<int>> neighbours_;  ///< by vertex, each once
  mutable std::unordered_map<int, std::vector<int>> kept_;
};

}  // namespace collsim

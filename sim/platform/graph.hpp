#pragma once

#include <memory>
#include <vector>

#include "platform/network.hpp"

namespace collsim {

/// One direction of a link between two numbered vertices.
struct Arc {
  int from = 0;
  int to = 0;
  ResourceId link = 0;
  Rate capacity;
};

/// Finds best paths on demand. It keeps the distances to recent targets, and so is not for several threads at once.
class Router {
 public:
  enum class Goal {
    fewest_hops,  ///< and among those, the fastest links
    least_time,   ///< the least sum of 1 / capacity, which takes several fast links over one slow one
  };

  Router(int vertices, const std::vector<Arc>& arcs, Goal goal);
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;
  ~Router();

  bool reaches(int from, int to) const;
  /// Appends the links of a best path, which must exist; `hash` chooses among equal ones.
  void append_path(int from, int to, uint64_t hash, std::vector<ResourceId>& links) const;
  /// The same, but wherever equal paths part, flows of one `hash` take them in the order of their `turn`.
  void append_path_in_turn(int from, int to, uint64_t hash, int turn, std::vector<ResourceId>& links) const;

 private:
  struct Search;
  std::unique_ptr<Search> search_;
};

/// By vertex, a number below `vertices` that it shares with those that it reaches and that reach it.
std::vector<int> components(int vertices, const std::vector<Arc>& arcs);

/// The most that can flow at once from the `sources` to the `sinks`, where each arc stands for both its directions.
Rate max_flow(int vertices, const std::vector<Arc>& arcs, const std::vector<int>& sources,
              const std::vector<int>& sinks);

/// By vertex, whether it lies on the source's side of a minimum cut. Here an arc leads one way only.
std::vector<bool> minimum_cut(int vertices, const std::vector<Arc>& arcs, int source, int sink);

}  // namespace collsim

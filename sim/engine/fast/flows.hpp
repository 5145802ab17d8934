#pragma once

#include <boost/container/small_vector.hpp>

#include "engine/fast/shared_flows.hpp"

namespace collsim::fast {

/// Flows at their max-min fair rates, of which the solver sees only what it must.
///
/// A flow's peak rate is the one that it would have alone. A resource that can carry all its flows at their peaks holds
/// none of them back. Otherwise it is congested, and counts as such until it is idle again. The solver gets each flow's
/// congested resources, and its peak as a cap; a flow that has none runs at its peak, and its end is known at once.
class Flows {
 public:
  /// `capacities` must outlive it.
  explicit Flows(const std::vector<Rate>& capacities) : capacities_(capacities), shared_(capacities) {}

  bool uses(ResourceId resource) const { return !link_of_.empty() && link_of_[resource] != none; }
  /// No flow ends before this, as of the last solve().
  Seconds next_end() const { return std::min(free_ends_.next(), shared_.next_end()); }

  /// The flow starts at the next solve().
  void add(const Flow& flow, Rate peak, Engine::Token token);
  /// Removes the flows that end by that time.
  void take_ended(Seconds time, std::vector<Engine::Token>& ended);
  /// Brings the rates up to date. Call it before time moves on.
  void solve(Seconds now);

 private:
  // NOLINTBEGIN(bugprone-exception-escape): small_vector's move never has to allocate
  struct Link {  // a resource that is in use
    Rate spare;
    uint32_t crossings = 0;
    bool is_congested = false;
    boost::container::small_vector<uint32_t, 6> flows;  ///< until it is congested
  };
  struct Active {
    boost::container::small_vector<ResourceId, 10> resources;
    Engine::Token token = 0;
    double bytes = 0;  ///< when it was last placed
    Rate peak;
    double weight = 1;
    Seconds end = never;      ///< if it is free
    FlowId in_solver = none;  ///< if it is not
    bool is_unplaced = false;
  };
  // NOLINTEND(bugprone-exception-escape)

  void congest(Link& link);
  void place(uint32_t id, Seconds now);
  void remove(uint32_t id);

  const std::vector<Rate>& capacities_;
  std::vector<uint32_t> link_of_;  ///< by resource; made when it is first needed
  Pool<Link> links_;
  Pool<Active> flows_;
  std::vector<uint32_t> unplaced_;  ///< flows that are new, or on a resource that has become congested
  EventQueue<uint32_t> free_ends_;
  SharedFlows shared_;
  std::vector<ResourceId> congested_;
  std::vector<uint32_t> ended_;
};

}  // namespace collsim::fast

#pragma once

#include <vector>

#include "engine/cost_model.hpp"
#include "engine/timeline.hpp"

namespace collsim {

/// How a schedule is run.
struct Conditions {
  int iterations = 1;             ///< each rank enters the next as soon as it has left the last
  std::vector<Seconds> arrivals;  ///< at the first iteration, by rank; empty if all are punctual
  bool time_operations = false;
  bool may_extrapolate = true;  ///< once iterations, or the repeats of a loop, are steady; only tests turn it off
};

/// Turns a schedule's operations into an engine's delays and flows, and runs them. Work that reaches a lane at one
/// moment takes it in the order of the rank's operations. Throws CheckError on a deadlock.
Timeline execute(const Schedule& schedule, const Platform& platform, const Costs& costs, const Conditions& conditions,
                 Engine& engine);

}  // namespace collsim

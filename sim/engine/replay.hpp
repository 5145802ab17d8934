#pragma once

#include <array>

#include "engine/executor.hpp"
#include "engine/options.hpp"

namespace collsim {

struct Replay {
  EngineKind engine;  ///< the one that ran
  Timeline timeline;
};

/// The CPU time that `automatic` lets SimGrid take, for all the points of a sweep together.
constexpr Seconds simgrid_budget{1};

/// Executes a schedule on a fresh engine of that kind; `automatic` is SimGrid, unless that would exceed the budget.
/// Throws CheckError on a deadlock.
Replay replay(const Schedule& schedule, const Platform& platform, const Costs& costs, const Conditions& conditions,
              EngineKind engine, Seconds budget = simgrid_budget);

}  // namespace collsim

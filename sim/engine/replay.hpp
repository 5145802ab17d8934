#pragma once

#include <array>

#include "engine/executor.hpp"
#include "engine/options.hpp"

namespace collsim {

struct Replay {
  EngineKind engine;  ///< the one that ran
  Timeline timeline;
};

/// Executes a schedule on a fresh engine of that kind; `automatic` is SimGrid, unless that would take more than a
/// few seconds. Throws CheckError on a deadlock.
Replay replay(const Schedule& schedule, const Platform& platform, const Costs& costs, const Conditions& conditions,
              EngineKind engine);

}  // namespace collsim

#pragma once

#include <array>

#include "engine/executor.hpp"

namespace collsim {

enum class EngineKind { automatic, simgrid, fast };
constexpr auto names_of(EngineKind /*tag*/) { return std::array{"auto", "simgrid", "fast"}; }

struct Replay {
  EngineKind engine;  ///< the one that ran
  Timeline timeline;
};

/// Executes a schedule on a fresh engine of that kind; `automatic` is SimGrid, unless that would take more than a
/// few seconds. Throws CheckError on a deadlock.
Replay replay(const Schedule& schedule, const Platform& platform, const Conditions& conditions, EngineKind engine);

}  // namespace collsim

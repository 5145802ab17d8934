#pragma once

#include <optional>

#include "engine/executor.hpp"

namespace collsim {

/// What execute() gives on the fast engine, worked out one round after the other, without a queue of events.
///
/// That is exact while no round disturbs another: no flow or task meets one of another round, and work reaches each
/// lane in the order in which it is worked out. Both are verified as it goes. It gives nothing if they fail, or if the
/// schedule is not one iteration of plain rounds.
std::optional<Timeline> replay_by_rounds(const Schedule& schedule, const Platform& platform, const Costs& costs,
                                         const Conditions& conditions);

}  // namespace collsim

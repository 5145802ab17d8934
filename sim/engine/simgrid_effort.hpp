#pragma once

#include "engine/executor.hpp"

namespace collsim {

/// Whether SimGrid would replay the schedule within that CPU time. That depends on how the flows meet, so this replays
/// it on the fast engine, as far as it must, and adds up what SimGrid would spend on each event. It reads no clock, so
/// the answer is the same on every computer.
bool simgrid_fits(Seconds budget, const Schedule& schedule, const Platform& platform, const Costs& costs,
                  const Conditions& conditions);

}  // namespace collsim

#pragma once

#include "run/observation.hpp"

namespace collsim {

/// Gives a program's result an entry for each step and loop, and their DCN stalls in all. It keeps the algorithms that
/// the workload has noted there.
void add_step_figures(Result& result, const Observation& seen);

}  // namespace collsim

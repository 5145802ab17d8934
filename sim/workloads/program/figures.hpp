#pragma once

#include "run/measures.hpp"
#include "schedule/program.hpp"

namespace collsim {

/// Adds times, bytes and DCN figures to each entry of a result's `steps`, and their stalls in all to the result.
/// The replay must have timed its operations.
void add_step_figures(Json& result, const std::vector<StepIndex>& steps, const Observation& seen);

}  // namespace collsim

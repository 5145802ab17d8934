#pragma once

#include "tuning/problem.hpp"
#include "tuning/tune.hpp"

namespace collsim {

/// One table for each problem, from simulated times. Throws what a candidate's run throws, except NotApplicable.
std::vector<TuningTable> tune_simulated(const std::vector<TuningProblem>& problems, const TuneOptions& options);

}  // namespace collsim

#pragma once

#include "tuning/across.hpp"
#include "tuning/tune.hpp"

namespace collsim {

/// One table for each problem, from simulated times, and the warnings of the winners' runs. Throws what a candidate's
/// run throws, except NotApplicable.
Tuning tune_simulated(const std::vector<TuningProblem>& problems, const std::vector<ProblemGroup>& groups,
                      const TuneOptions& options);

}  // namespace collsim

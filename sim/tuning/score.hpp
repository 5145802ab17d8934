#pragma once

#include "sweep/runner.hpp"
#include "tuning/measured.hpp"

namespace collsim {

/// What the simulation's choices would have cost in each problem, over its sizes that have two or more candidates.
/// Throws InputError if a simulation fails.
std::vector<Score> score_choices(const std::vector<MeasuredProblem>& problems, const SweepOptions& options);

Score score_of(const std::vector<ScoredSize>& sizes);

}  // namespace collsim

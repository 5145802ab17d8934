#pragma once

#include "tuning/problem.hpp"

namespace collsim {

/// The `collsim measure` that times the winners whose gain does not hold throughout; empty if there is none.
std::string measurement_to_settle(const TuningProblem& problem, const TuningTable& table);

}  // namespace collsim

#pragma once

#include "workloads/result.hpp"

namespace collsim {

/// A program's steps, and then the sums of its collectives by group.
std::string program_tables(const std::vector<StepFigures>& steps);

/// The distinct calls of a training step.
std::string calls_table(const std::vector<StepFigures>& calls);

}  // namespace collsim

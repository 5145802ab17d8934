#pragma once

#include "algorithms/plan.hpp"

namespace collsim {

/// A lower bound on the operations of a plan that cuts its messages into many parts, or that unfolds NCCL's rings for
/// the check; 0 for any other. What grows with the ranks alone, each family of algorithms forecasts itself.
double least_operations(const Plan& plan);

/// What to change so that the plan's schedule becomes smaller, to end an error with.
std::string how_to_shrink(const Plan& plan);

}  // namespace collsim

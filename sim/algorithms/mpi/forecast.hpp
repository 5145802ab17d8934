#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim::mpi {

/// About how many operations the algorithm would write for a large problem, from building it for a few ranks.
/// What each rank does in an MPI algorithm grows as a + b log p + c p.
double forecast_operations(const std::function<void(Builder&, const Problem&)>& build, const Problem& problem);

}  // namespace collsim::mpi

#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim::nvshmem {

/// The library's reduce, as allreduce, and its reduce-scatter, with their selectors.
std::vector<Algorithm> reduction_algorithms();

}  // namespace collsim::nvshmem

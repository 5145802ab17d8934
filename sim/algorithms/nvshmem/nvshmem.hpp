#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim {

/// NVSHMEM's broadcasts, and its put.
std::vector<Algorithm> nvshmem_algorithms();

}  // namespace collsim

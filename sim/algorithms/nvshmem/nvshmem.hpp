#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim {

/// NVSHMEM's broadcasts.
std::vector<Algorithm> nvshmem_algorithms();

}  // namespace collsim

#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim {

/// NCCL's algorithms.
std::vector<Algorithm> nccl_algorithms();

}  // namespace collsim

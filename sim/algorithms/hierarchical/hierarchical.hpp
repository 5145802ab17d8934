#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim {

/// Algorithms made of one algorithm for each level of the machine.
std::vector<Algorithm> hierarchical_algorithms();

}  // namespace collsim

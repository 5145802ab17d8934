#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim {

/// The routings of a distributed matrix product.
std::vector<Algorithm> summa_algorithms();

}  // namespace collsim

#pragma once

#include <deque>

#include "algorithms/algorithm.hpp"

namespace collsim {

/// Every algorithm. A program may append its own.
std::deque<Algorithm>& registry();

/// Null if that collective has no algorithm of that name.
const Algorithm* find_algorithm(Collective collective, std::string_view name);

std::vector<std::string> algorithm_names(Collective collective);

}  // namespace collsim

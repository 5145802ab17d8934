#pragma once

#include <deque>

#include "algorithms/algorithm.hpp"

namespace collsim {

using Registry = std::deque<Algorithm>;

/// Every algorithm. A program may append its own.
Registry& registry();

/// Null if that collective has no algorithm of that name.
const Algorithm* find_algorithm(Collective collective, std::string_view name);

std::vector<std::string> algorithm_names(Collective collective);

/// Lets each library add its own algorithms and selectors, and amend the textbook's. The list of libraries defines
/// this.
void add_library_algorithms(Registry& all);

}  // namespace collsim

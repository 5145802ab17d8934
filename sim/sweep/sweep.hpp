#pragma once

#include <functional>

#include "sweep/document.hpp"

namespace collsim {

/// Calls `visit` for each combination of a case's lists and ranges. Keys vary in the order written, the last one
/// fastest, except that the library and then the algorithm or schedule come last of all, so that the alternatives for
/// one job stand together. Throws InputError.
void for_each_combination(const SweepCase& sweep_case, const std::function<void(const SweepCase&)>& visit);

/// How many there are, before repeats are dropped; without visiting them.
double count_combinations(const SweepCase& sweep_case);

}  // namespace collsim

#pragma once

#include <vector>

namespace collsim {

/// Between the two nearest values, as in numpy.
double quantile_of(std::vector<double> values, double share);

/// The |ratio - 1| that this share of the ratios stays within.
double error_within(std::vector<double> ratios, double share);

}  // namespace collsim

#pragma once

#include "calibration/fit.hpp"

namespace collsim {

/// The platform file of a fit, with relative paths that hold when it is saved at `path`.
std::string fitted_file(const Fit& fit, const std::string& path);

}  // namespace collsim

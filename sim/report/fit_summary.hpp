#pragma once

#include "calibration/fit.hpp"

namespace collsim {

/// What `calibrate` prints: the fitted values, the cross-validated error, and what to measure next. `path` is where the
/// platform was written.
std::string fit_summary(const Fit& fit, const std::string& path);

}  // namespace collsim

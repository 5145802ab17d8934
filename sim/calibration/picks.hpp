#pragma once

#include "calibration/measurement.hpp"

namespace collsim {

/// Whether a row passes an `only`: a map from keys to a value, a list of values, or {from, to}. Throws InputError.
bool is_picked(const Measurement& row, const Value& only);

}  // namespace collsim

#pragma once

#include "calibration/search.hpp"

namespace collsim {

/// Finds the sizes at which a library's default was measured much faster than the algorithm that its selector takes,
/// and another algorithm explains the time. Gives a value for `software.choices`; an empty list if there are none.
Value infer_site_choices(const Trials& trials, const ParameterSearch& search, int jobs);

/// The same row on a platform with those choices.
Measurement with_site_choices(Measurement row, const Value& choices);

}  // namespace collsim

#pragma once

#include "sweep/points.hpp"

namespace collsim {

/// Makes a point run its `steps`. Throws InputError if any is unusable as written.
void adopt_program(Point& point);

}  // namespace collsim

#pragma once

#include "run/measures.hpp"

namespace collsim {

/// The `summa` field of a result, counted from the schedule of a matrix product that took `time`.
Json tile_figures(const Observation& seen, Seconds time);

}  // namespace collsim

#pragma once

#include "calibration/measurement.hpp"

namespace collsim {

/// The repeats of one measurement.
struct RepeatSpread {
  Seconds median;
  Seconds low;
  Seconds high;
};

/// `low` and `high` are the fastest and the slowest repeat, once one of each is set aside for every five repeats beyond
/// the first. A lone measurement is taken to be good to 2 %.
RepeatSpread spread_of(std::vector<Seconds> times);

/// Whether the row left the algorithm, and all of its parameters, to the library.
bool is_librarys_choice(const Request& point);

/// The larger of a rank's buffers, which is not always the size that the log gives.
Bytes size_of_call(const Measurement& row);

}  // namespace collsim

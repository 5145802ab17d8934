#pragma once

#include "calibration/measurement.hpp"
#include "tuning/tuner.hpp"

namespace collsim {

/// One algorithm's rows by the size of the call. Repeats of a size are merged into their median.
using MeasuredCurve = std::map<Bytes, Measurement>;

/// The rows of one collective on one job.
struct MeasuredContest {
  Contest contest;
  std::vector<MeasuredCurve> candidates;  ///< as in `contest`
  MeasuredCurve standard;                 ///< the library left to choose; may be empty
};

/// Sorts the rows into contests. Those that cannot enter one are added to `left_out`. With `format`, only what its
/// rules can safely name is a candidate. Throws InputError if there is no contest.
std::vector<MeasuredContest> measured_contests(const std::vector<Measurement>& rows,
                                               std::map<std::string, int>& left_out,
                                               const RuleFormat* format = nullptr);

/// A table like those of tune(), from the measurements alone.
Json tune_measured(const MeasuredContest& measured, double tolerance);

}  // namespace collsim

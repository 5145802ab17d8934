#pragma once

#include "calibration/measurement.hpp"
#include "tuning/problem.hpp"

namespace collsim {

/// One algorithm's rows by the size of the call. Repeats of a size are merged into their median.
using MeasuredCurve = std::map<Bytes, Measurement>;

/// The rows of one collective on one job.
struct MeasuredProblem : TuningProblem {
  std::vector<MeasuredCurve> curves;  ///< one for each candidate
  MeasuredCurve default_curve;        ///< the library left to choose; may be empty
};

/// Sorts the rows into problems. Those that belong to none are added to `left_out`. With `format`, only what its rules
/// can safely name is a candidate. Throws InputError if there is no problem.
std::vector<MeasuredProblem> measured_problems(const std::vector<Measurement>& rows,
                                               std::map<std::string, int>& left_out, const RuleFormat* format);

/// A table from the measurements alone.
TuningTable tune_measured(const MeasuredProblem& problem, double tolerance);

}  // namespace collsim

#pragma once

#include "calibration/measurement.hpp"
#include "tuning/across.hpp"
#include "tuning/repeats.hpp"
#include "tuning/tune.hpp"

namespace collsim {

/// The repeats of one algorithm at one size, as one row with their median time.
struct MergedRepeats : Measurement {
  RepeatSpread spread;
};

/// One algorithm's rows by the size of the call.
using MeasuredCurve = std::map<Bytes, MergedRepeats>;

/// The rows of one collective on one job.
struct MeasuredProblem : TuningProblem {
  std::vector<MeasuredCurve> curves;  ///< one for each candidate
  MeasuredCurve default_curve;        ///< the library left to choose; may be empty
};

/// Sorts the rows into problems. Those that belong to none are added to `left_out`. With `format`, only what its rules
/// can safely name is a candidate. Throws InputError if there is no problem.
std::vector<MeasuredProblem> measured_problems(const std::vector<Measurement>& rows,
                                               std::map<std::string, int>& left_out, const RuleFormat* format);

/// A table for each problem, from the measurements alone.
std::vector<TuningTable> tune_measured(const std::vector<MeasuredProblem>& problems,
                                       const std::vector<ProblemGroup>& groups, const TuneOptions& options);

}  // namespace collsim

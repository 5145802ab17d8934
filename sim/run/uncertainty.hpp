#pragma once

#include "workloads/result.hpp"

namespace collsim {

/// How far a measurement may lie from a prediction. Each factor holds nine times in ten (docs/ranges.md).
struct Uncertainty {
  double factor = 1;  ///< the root of the range's upper end over its lower one
  double own = 1;     ///< the part of it that the other algorithms for the same call do not share
  /// What the platform's fit did not measure of this run: its algorithm, with those settings that are words.
  std::vector<std::string> unmeasured;
};

/// Nothing on the textbook's machine, which no measurement can contradict. It reads only the result's labels, so the
/// result needs no time: its library, collective, algorithm, selected algorithm, settings, job and size.
std::optional<Uncertainty> uncertainty_of(const PlatformSpec& spec, const Result& result);

/// For two algorithms of the same call: the least ratio of their predicted times at which the faster one would also be
/// measured faster, nine times in ten. It is 1 on the textbook's machine.
double least_sure_ratio(const PlatformSpec& spec, const Result& one, const Result& other);

/// Corrects a finished result's times by the fit's residual, gives it its range, and warns of what was not measured.
void apply_calibration(Result& result, const PlatformSpec& spec);

}  // namespace collsim

#pragma once

#include "core/json.hpp"
#include "tuning/problem.hpp"

namespace collsim {

struct TuneOptions {
  double tolerance = 0.02;   ///< a smaller gain is not worth a threshold
  double uncertainty = 0.1;  ///< by how much latency and bandwidth may each be off
  int jobs = 1;
};

/// One table for each contest, as an array in their order; docs/tuning.md lists the fields.
/// Throws what a candidate's run throws, except NotApplicable.
Json tune(const std::vector<Contest>& contests, const TuneOptions& options);

}  // namespace collsim

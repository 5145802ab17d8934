#pragma once

#include "calibration/measurement.hpp"
#include "case.hpp"
#include "run/model_error.hpp"

namespace collsim::validation {

/// A measured row, and what the model makes of it.
struct Sample {
  Measurement row;
  Seconds before;               ///< on the base
  Seconds after;                ///< on the fitted platform
  std::optional<Seconds> line;  ///< by a line in log(nodes)
  ErrorSources sources;         ///< of `after`
};

struct Outcome {
  std::vector<Sample> fitted;
  std::vector<Sample> held_out;
  std::map<std::string, int> left_out;  ///< of the logs to predict, by reason
};

struct Setting {
  std::string logs;      ///< the folder that the cases' paths start from
  std::string workshop;  ///< gets the fitted platforms
  int jobs = 1;
  bool tries_base = true;  ///< or else `before` repeats `after`
};

/// Fits and predicts each fold. Throws InputError, also if a row to predict has been seen by a fit.
Outcome run_case(const Case& which, const Setting& setting);

}  // namespace collsim::validation

#pragma once

#include <filesystem>
#include <functional>

#include "calibration/measurement.hpp"
#include "core/resources.hpp"
#include "platform/calibration_record.hpp"

namespace collsim {

struct FittedValue {
  std::string key;
  std::string text;
  std::string before;  ///< empty if the base has no value
};

/// A benchmark that is worth running next.
struct Suggestion {
  Library library{};
  Collective collective = Collective::allreduce;
  int nodes = 1;
  int ranks_per_node = 1;

  friend auto operator<=>(const Suggestion&, const Suggestion&) = default;
};

/// A platform's physical parameters, fitted to measured rows.
struct Fit {
  Value platform;  ///< the base, and the overrides that all the rows share
  std::vector<FittedValue> values;
  std::vector<std::string> at_bounds;  ///< keys that the rows would take beyond their bounds
  std::vector<std::string> held_back;  ///< keys whose move would have changed other runs without evidence
  Value choices;                       ///< for `software.choices`; an empty list if the selectors explain the rows
  CalibrationRecord record;
  std::vector<Suggestion> suggestions;  ///< the most useful first
  std::vector<double> ratios_before;    ///< predicted over measured, for each row that could run
  std::vector<double> ratios_after;     ///< the same by the fitted values, without the residuals
  std::map<std::string, int> left_out;  ///< how many could not, for each reason
  std::vector<std::string> warnings;
};

struct FitOptions {
  int jobs = available_cores();
  /// Called before the long work, with the warnings so far.
  std::function<void(const std::vector<std::string>& warnings)> on_start;
  /// Called after each round of the search.
  std::function<void(int round)> progress;
};

/// Fits the rows' platform to their times. Throws InputError if
/// no row can run, or they do not name one platform.
Fit calibrate(const Measurements& measurements, const FitOptions& options = {});

/// The platform file of a fit, with relative paths that hold when it is saved at `path`.
std::string fitted_file(const Fit& fit, const std::string& path);

/// What a record calls a log: its name and its folder's.
std::string recorded_name(const std::filesystem::path& log);

}  // namespace collsim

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

/// A platform's physical parameters, fitted to measured rows.
struct Fit {
  Value platform;  ///< the base, and the overrides that all the rows share
  std::vector<FittedValue> values;
  std::vector<std::string> at_bounds;  ///< keys that the rows would take beyond their bounds
  CalibrationRecord record;
  std::vector<double> ratios_before;  ///< predicted over measured, for each row that could run
  std::vector<double> ratios_after;
  std::map<std::string, int> left_out;  ///< how many could not, for each reason
  std::vector<std::string> warnings;
};

struct FitOptions {
  int jobs = available_cores();
  /// Called before the long work, with the warnings so far.
  std::function<void(const std::vector<std::string>& warnings)> on_start;
  /// Called after each round, with its ratios.
  std::function<void(int round, const std::vector<double>& ratios)> progress;
};

/// Fits the rows' platform to their times, and never ends worse than that base, by its own loss. Throws InputError if
/// no row can run, or they do not name one platform.
Fit calibrate(const Measurements& measurements, const FitOptions& options = {});

/// The platform file of a fit, with relative paths that hold when it is saved at `path`.
std::string fitted_file(const Fit& fit, const std::string& path);

/// What a record calls a log: its name and its folder's.
std::string recorded_name(const std::filesystem::path& log);

}  // namespace collsim

#pragma once

#include <filesystem>
#include <functional>

#include "calibration/measurement.hpp"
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
  std::vector<std::string> held_back;  ///< keys that the rows would take beyond their bounds
  CalibrationRecord record;
  std::vector<double> ratios_before;  ///< predicted over measured, for each row that could run
  std::vector<double> ratios_after;
  std::map<std::string, int> left_out;  ///< how many could not, for each reason
};

struct FitOptions {
  int jobs = 1;
  /// Called after each round, with its ratios.
  std::function<void(int round, const std::vector<double>& ratios)> progress = [](int, const std::vector<double>&) {};
};

/// Never ends worse than the base, by its own loss. Throws InputError if no row can run, or their bases differ.
Fit fit_platform(const Evidence& evidence, const FitOptions& options);

/// What a record calls a log: its name and its folder's.
std::string recorded_name(const std::filesystem::path& log);

}  // namespace collsim

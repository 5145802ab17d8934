#pragma once

#include "calibration/measurement.hpp"
#include "core/json.hpp"
#include "sweep/runner.hpp"

namespace collsim {

/// A row that takes this many times the model's time is pointed out.
constexpr double slow_factor = 2;

/// The result of each row's point, as an array. Rows that repeat a point share one run, which is unchecked, and on
/// the fast engine unless the point names another.
Json predict(const std::vector<Measurement>& rows, const SweepOptions& options = {});

/// Predicted beside measured, and the errors; docs/measurements.md lists the fields.
/// Throws InputError if no row can be simulated.
Json compare(const Evidence& evidence, const SweepOptions& options = {});

/// A warning for each file of collsim's own results that the comparison does not repeat.
std::vector<std::string> unrepeated_results(const Evidence& evidence, const Json& comparison);

}  // namespace collsim

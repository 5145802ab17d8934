#pragma once

#include "calibration/measurement.hpp"

namespace collsim::validation {

/// What one could predict without a simulator: a straight line in log(nodes) through the fitted rows of the same
/// benchmark and size. It is level if those have one node count, and never below their shortest time.
/// Nothing if there is no such row.
std::optional<Seconds> line_in_log_nodes(const std::vector<Measurement>& fitted, const Measurement& row);

}  // namespace collsim::validation

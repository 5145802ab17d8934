#pragma once

#include "calibration/measurement.hpp"
#include "core/json.hpp"

namespace collsim {

/// Gives each point of a comparison its `variant`: what tells its series from the others of the same log, collective,
/// algorithm, type and job, or null if there are none. `rows` has the row of each point.
void label_variants(Json& points, const std::vector<const Measurement*>& rows);

}  // namespace collsim

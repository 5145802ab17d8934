#pragma once

#include "scenario/pipeline.hpp"

namespace collsim {

/// The results of all points, as an array in their order.
Json run_points(const std::vector<Point>& points, const RunOptions& options);

}  // namespace collsim

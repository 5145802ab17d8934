#pragma once

#include "workloads/request.hpp"

namespace collsim {

/// Warnings, one for each cause, where the points depend on what their platform's calibration left undetermined.
/// It replays a few of them, on at most 64 ranks. Points that cannot run give none.
std::vector<std::string> calibration_caveats(const std::vector<Request>& points);

}  // namespace collsim

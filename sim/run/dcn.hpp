#pragma once

#include "run/observation.hpp"

namespace collsim {

/// By step of a program, the first time round; nothing for a loop, or for a step that stays within its slices.
std::vector<std::optional<DcnFigures>> dcn_figures(const Observation& seen);

}  // namespace collsim

#pragma once

#include "platform/platform.hpp"

namespace collsim {

/// The most that can flow one way from the lower half of the job's devices to the upper half, over the tiers that
/// its routes reach. Unset for one rank, and where the ends of the links are unknown.
std::optional<Rate> bisection_bandwidth(const Platform& platform);

}  // namespace collsim

#pragma once

#include "platform/platform.hpp"

namespace collsim {

/// A SimGrid XML platform with a host for each rank, in order, and the route of every pair as collsim takes it.
/// Throws InputError if the job is too large to list its pairs.
std::string platform_simgrid_xml(const Platform& platform);

}  // namespace collsim

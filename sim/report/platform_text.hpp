#pragma once

#include "platform/platform.hpp"

namespace collsim {

/// Its size, node, fabric, bisection bandwidth and faults, a line each; then the rate of each tier, and which binds.
std::string platform_summary(const Platform& platform);

/// The links from one rank to another, with their rates and latencies.
std::string route_table(const Platform& platform, Rank from, Rank to, int rail);

/// Every link of the machine, each direction on a line.
std::string link_table(const Platform& platform);

}  // namespace collsim

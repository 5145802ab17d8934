#pragma once

#include "platform/platform.hpp"

namespace collsim {

/// The machine in Graphviz's DOT language: a box for each rank's device, and an edge for each link, dashed if dead.
std::string platform_graphviz(const Platform& platform);

}  // namespace collsim

#pragma once

namespace collsim {

/// From this `draw` of Network::draw_route up to -1, a fat tree hashes a flow onto one path even if it spreads others.
constexpr int pinned_draw = -1024;

}  // namespace collsim

#pragma once

#include <array>

#include "engine/timeline.hpp"
#include "schedule/call.hpp"

namespace collsim {

/// Whose finishing time counts.
enum class Timing { max, mean, root };
constexpr auto names_of(Timing /*tag*/) { return std::array{"max", "mean", "root"}; }

/// The time of one of `iterations` calls.
Seconds time_per_call(const Timeline& timeline, Timing timing, Rank root, int iterations);

}  // namespace collsim

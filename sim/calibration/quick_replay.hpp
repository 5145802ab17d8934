#pragma once

#include "sweep/points.hpp"

namespace collsim {

/// A rough count of what a replay costs, in units of about half a microsecond. It is the same on every computer.
int64_t replay_work(const Schedule& schedule, const Conditions& conditions);

/// With fewer iterations, as far as that brings a replay within that much work and barely changes the time of a call.
Conditions shortened(const Schedule& schedule, Conditions conditions, int64_t work);

/// The time of one call on the fast engine, as the point's scenario times it. Above 0, so that it has a logarithm.
Seconds quick_time(const Point& point, const Schedule& schedule, const Platform& platform,
                   const Conditions& conditions);

}  // namespace collsim

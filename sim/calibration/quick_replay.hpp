#pragma once

#include "run/observation.hpp"
#include "run/simulate.hpp"

namespace collsim {

/// A rough count of what a replay costs, in units of about half a microsecond. It is the same on every computer.
int64_t replay_work(const Schedule& schedule, int iterations);

/// Fewer iterations, as far as that brings a replay within that much work and barely changes the time of a call.
int fewer_iterations(const Schedule& schedule, int iterations, int64_t work);

/// The request's time on the fast engine, with a schedule that is built already. Above 0, so that it has a logarithm.
Seconds quick_time(Request request, const Prepared& prepared, int iterations);

}  // namespace collsim

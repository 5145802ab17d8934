#pragma once

#include "run/observation.hpp"

namespace collsim {

/// The time of one iteration.
Seconds time_per_iteration(const Observation& seen, Timing timing);

/// Adds bandwidth, bytes, imbalance and the busiest links to a result that has its time.
void add_measures(Result& result, const Observation& seen);

/// Throws InputError if what add_detail() adds cannot fit in memory.
void require_detail_fits(const Schedule& schedule);

/// Adds `phases`, `per_rank` and `traffic`. The replay must have timed its operations.
void add_detail(Result& result, const Observation& seen);

}  // namespace collsim

#pragma once

#include "core/json.hpp"
#include "engine/replay.hpp"
#include "engine/timing.hpp"

namespace collsim {

/// A finished replay, and what it was of.
struct Observation {
  const Schedule& schedule;
  const Platform& platform;
  const Conditions& conditions;
  const Timeline& timeline;
  Timing timing = Timing::max;
};

/// Adds time, bandwidth, bytes, imbalance and the busiest links to a result.
void add_measures(Json& result, const Observation& seen);

/// Throws InputError if what add_detail() adds cannot fit in memory.
void require_detail_fits(const Schedule& schedule);

/// Adds `phases`, `per_rank` and `traffic`. The replay must have timed its operations.
void add_detail(Json& result, const Observation& seen);

}  // namespace collsim

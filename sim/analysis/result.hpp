#pragma once

#include "analysis/json.hpp"
#include "analysis/timing.hpp"
#include "engine/replay.hpp"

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
void require_room_for_detail(const Schedule& schedule);

/// Adds `phases`, `per_rank` and `traffic`. The replay must have timed its operations.
void add_detail(Json& result, const Observation& seen);

}  // namespace collsim

#pragma once

#include "engine/replay.hpp"
#include "workloads/workload.hpp"

namespace collsim {

/// A finished replay, and what it was of.
struct Observation {
  const Schedule& schedule;
  const Platform& platform;
  const Costs& costs;
  const Conditions& conditions;
  const Timeline& timeline;
  Timing timing = Timing::max;
};

/// A request's platform, grown to its job, and its work.
struct Prepared {
  std::shared_ptr<const Platform> platform;
  std::shared_ptr<const Work> work;
};

/// All that simulating a request made.
struct Run : Prepared {
  Conditions conditions;
  Timing timing = Timing::max;
  Costs costs;
  Timeline timeline;

  Observation seen() const { return {work->schedule, *platform, costs, conditions, timeline, timing}; }
};

}  // namespace collsim

#pragma once

#include "run/critical_path.hpp"
#include "run/simulate.hpp"

namespace collsim {

/// One call of a point, replayed with every operation timed: what explanations, pictures and traces are made from.
struct TracedRun {
  /// The point must have given a result.
  explicit TracedRun(const Point& point);

  Observation seen() const { return {run.work.schedule, run.platform, run.conditions, timeline, timing}; }
  /// The length of the critical path.
  Seconds time() const { return path.empty() ? Seconds() : path.back().end; }

  Prepared run;
  Timing timing;
  Timeline timeline;
  std::vector<PathSegment> path;
};

}  // namespace collsim

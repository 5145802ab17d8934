#pragma once

#include "analysis/critical_path.hpp"
#include "scenario/pipeline.hpp"

namespace collsim {

/// One call of a point, replayed with every operation timed: what explanations, pictures and traces are made from.
struct Study {
  /// The point must have given a result.
  explicit Study(const Point& point);

  Observation seen() const { return {run.work.schedule, run.platform, run.conditions, timeline, timing}; }
  /// The length of the critical path.
  Seconds time() const { return path.empty() ? Seconds() : path.back().end; }

  Prepared run;
  Timing timing;
  Timeline timeline;
  std::vector<Stretch> path;
};

}  // namespace collsim

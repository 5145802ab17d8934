#pragma once

#include "run/critical_path.hpp"
#include "run/simulate.hpp"

namespace collsim {

/// One iteration of a request, replayed with every operation timed: what explanations, pictures and traces are made
/// from.
struct TracedRun : Observation {
  /// The request must have given a result. Throws InputError if its loops are too long to follow.
  explicit TracedRun(const Request& request);

  /// The length of the critical path.
  Seconds time() const { return path.empty() ? Seconds() : path.back().end; }

  std::shared_ptr<const Run> run;
  std::vector<PathSegment> path = critical_path(*this);

 private:
  explicit TracedRun(const std::shared_ptr<const Run>& traced) : Observation(traced->seen()), run(traced) {}
};

}  // namespace collsim

#pragma once

#include "run/critical_path.hpp"
#include "run/simulate.hpp"

namespace collsim {

/// One iteration of a request, replayed with every operation timed: what explanations, pictures and traces are made
/// from.
struct TracedRun : Observation {
  /// The request must have given a result. Its loops are written out, so ask has_long_loops() first.
  explicit TracedRun(const Request& request);

  /// The length of the critical path.
  Seconds time() const { return path.empty() ? Seconds() : path.back().end; }

  std::shared_ptr<const Run> run;
  std::vector<PathSegment> path = critical_path(*this);

 private:
  explicit TracedRun(const std::shared_ptr<const Run>& traced) : Observation(traced->seen()), run(traced) {}
};

/// Whether following every repeat of its loops would take too long.
bool has_long_loops(const Request& request);
/// Throws InputError if so. `follower` is the command or the option that would follow them.
void require_short_loops(const Request& request, const std::string& follower);

}  // namespace collsim

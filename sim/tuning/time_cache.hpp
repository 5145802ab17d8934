#pragma once

#include <map>

#include "run/observation.hpp"
#include "run/simulate.hpp"
#include "tuning/thresholds.hpp"

namespace collsim {

/// The sizes to which a file's schedule can be cut are the multiples of this.
Bytes size_step(const Schedule& schedule);

/// Times points at any size on the fast engine, unchecked, and remembers the times.
class TimeCache {
 public:
  /// `delay_scale` multiplies the platform's latencies and overheads.
  explicit TimeCache(std::vector<Request> points, double delay_scale = 1);

  /// `never` where the point does not apply.
  Seconds time(size_t point, Bytes size);

  /// The run behind that time, without its figures; null where the point does not apply.
  const Result* result(size_t point, Bytes size);
  const Request& point(size_t place) const { return points_[place]; }

  /// The time on SimGrid; nothing if SimGrid would be slow.
  std::optional<Seconds> time_on_simgrid(size_t point, Bytes size) const;

 private:
  Request at(size_t point, Bytes size, EngineKind engine = EngineKind::fast) const;

  std::vector<Request> points_;
  std::map<std::pair<size_t, Bytes>, Seconds> times_;
  std::map<std::pair<size_t, Bytes>, Result> results_;
};

}  // namespace collsim

#pragma once

#include <vector>

#include "schedule/schedule.hpp"

namespace collsim {

/// Tells when calls have become steady: each is the one before, later by one period on every rank.
class SteadyState {
 public:
  explicit SteadyState(const Schedule& schedule);

  /// Takes the same moments of each call, in the order of the calls.
  void observe(std::vector<Seconds> landmarks);
  bool is_steady(size_t calls_under_way) const;
  Seconds period() const { return period_; }

 private:
  double tolerance_;
  std::vector<Seconds> last_;
  Seconds period_;
  size_t repeats_ = 0;
};

}  // namespace collsim

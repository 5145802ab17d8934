#pragma once

#include <vector>

#include "core/units.hpp"

namespace collsim {

/// Tells when the repeats of a loop have become steady: each is the one before, later by one period on every rank.
class SteadyState {
 public:
  /// `tolerance` is a share of the period.
  explicit SteadyState(double tolerance) : tolerance_(tolerance) {}

  /// Takes the same moments of each repeat, in their order.
  void observe(std::vector<Seconds> moments);
  bool is_steady(size_t under_way) const;
  Seconds period() const { return period_; }

 private:
  double tolerance_;
  std::vector<Seconds> last_;
  Seconds period_;
  size_t repeats_ = 0;
};

}  // namespace collsim

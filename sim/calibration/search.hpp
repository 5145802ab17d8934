#pragma once

#include "calibration/estimator.hpp"
#include "calibration/surrogate.hpp"

namespace collsim {

/// Looks for the dials' best positions with few replays. It measures each row's slopes, lets the optimiser work on
/// those within a trust region, and replays only to test a step.
class DialSearch {
 public:
  /// Finds out which rows depend on which dials.
  DialSearch(const Trials& trials, std::vector<Dial> dials);

  /// Whether another round is worth its replays.
  bool run_round();
  /// Gives their bases' values back to the dials whose moves have gained nothing, and adjusts the others.
  void release_idle_dials();

  const std::vector<Dial>& dials() const { return dials_; }
  const FitState& state() const { return state_; }
  /// Of the dials that differ from the base.
  KeyValues values() const { return values_at(state_.positions); }
  /// Whether the rows feel the dial enough, where it stands, to fix its value.
  bool is_determined(size_t dial) const;
  /// Whether the dial is at a bound, and much would be gained beyond it.
  bool is_held_back(size_t dial) const;
  /// By replay, not by estimate.
  std::vector<double> ratios_with(const KeyValues& values) const;

 private:
  void survey();
  void measure_slopes();
  void descend();
  void scan(size_t dial);
  void try_without(size_t dial);
  FitState proposal() const;
  KeyValues values_at(const std::vector<double>& positions) const;
  Trial trial_moving(size_t dial, double position, std::vector<size_t> rows) const;
  FitState state_moving(size_t dial, double position) const;
  double ratio_of(size_t row, Seconds time) const { return time / trials_.rows()[row].measured->time; }
  std::vector<double> ratios_of(const std::vector<Seconds>& times) const;
  double elasticity(size_t dial, size_t row) const;
  double loss() const { return fit_loss(dials_, state_); }

  const Trials& trials_;
  Estimator estimator_;
  std::vector<Dial> dials_;
  std::vector<bool> is_released_;                ///< by dial
  std::vector<std::vector<size_t>> dependents_;  ///< the rows that may feel each dial
  FitState state_;
  Slopes slopes_;
  double radius_ = 1.5;
  int round_ = 0;
};

}  // namespace collsim

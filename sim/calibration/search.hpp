#pragma once

#include "calibration/estimator.hpp"
#include "calibration/surrogate.hpp"

namespace collsim {

/// Looks for the variables' best positions with few replays. It measures each row's slopes, lets the optimiser work on
/// those within a trust region, and replays only to test a step.
class ParameterSearch {
 public:
  /// Finds out which rows depend on which variables.
  ParameterSearch(const Trials& trials, std::vector<FreeParameter> variables);

  /// Whether another round is worth its replays.
  bool run_round();
  /// Gives their bases' values back to the variables whose moves have gained nothing, and adjusts the others.
  void reset_idle_variables();

  const std::vector<FreeParameter>& variables() const { return variables_; }
  const FitState& state() const { return state_; }
  /// Of the variables that differ from the base.
  KeyValues values() const { return values_at(state_.positions); }
  /// Whether the rows depend on the variable enough, where it stands, to fix its value.
  bool is_determined(size_t variable) const;
  /// Whether the variable is at a bound, and much would be gained beyond it.
  bool is_bound_active(size_t variable) const;
  /// By replay, not by estimate.
  std::vector<double> ratios_with(const KeyValues& values) const;

 private:
  void find_dependent_rows();
  void measure_slopes();
  void descend();
  void scan(size_t variable);
  void try_without(size_t variable);
  FitState proposal() const;
  KeyValues values_at(const std::vector<double>& positions) const;
  Trial trial_moving(size_t variable, double position, std::vector<size_t> rows) const;
  FitState state_moving(size_t variable, double position) const;
  double ratio_of(size_t row, Seconds time) const { return time / trials_.rows()[row].measured->time; }
  std::vector<double> ratios_of(const std::vector<Seconds>& times) const;
  double elasticity(size_t variable, size_t row) const;
  double loss() const { return fit_loss(variables_, state_); }

  const Trials& trials_;
  Estimator estimator_;
  std::vector<FreeParameter> variables_;
  std::vector<bool> is_reset_;                   ///< by variable
  std::vector<std::vector<size_t>> dependents_;  ///< the rows that may depend on each variable
  FitState state_;
  Slopes slopes_;
  double radius_ = 1.5;
  int round_ = 0;
};

}  // namespace collsim

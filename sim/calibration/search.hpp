#pragma once

#include "calibration/estimator.hpp"
#include "calibration/inference.hpp"

namespace collsim {

/// Looks for the variables' most probable positions with few replays. It measures each row's slopes, lets the inference
/// work on those, and replays only to test a step.
class ParameterSearch {
 public:
  /// Finds out which rows depend on which variables.
  ParameterSearch(const Trials& trials, std::vector<FreeParameter> variables);

  /// Whether another round is worth its replays.
  bool run_round();
  /// Gives their bases' values back to the variables whose moves have gained too little, and adjusts the others.
  void reset_idle_variables();
  /// Gives a variable its base's value back and adjusts the others, unless that adds more than `gain` to the cost.
  bool try_without(size_t variable, double gain);

  const std::vector<FreeParameter>& variables() const { return variables_; }
  const FitState& state() const { return state_; }
  /// All but the spikes, ascending.
  const std::vector<size_t>& steady_rows() const { return steady_rows_; }
  const Inference& inference() const { return inference_; }
  Linearisation linearisation() const { return {variables_, state_, slopes_}; }
  bool has_moved(size_t variable) const { return !is_reset_[variable]; }
  /// Of the variables that differ from the base.
  KeyValues values() const { return values_at(state_.positions); }
  /// Every row's ratio, after a fit on only these. It reuses the slopes, and keeps the thresholds.
  std::vector<double> ratios_if_fitted_on(const std::vector<size_t>& rows) const;
  /// Whether the rows depend on the variable enough, where it stands, to fix its value.
  bool is_determined(size_t variable) const;
  /// Whether the rows have taken the variable to a bound, and would take it further.
  bool is_bound_active(size_t variable) const;
  /// By replay, not by estimate.
  std::vector<double> ratios_with(const KeyValues& values) const;

 private:
  void find_dependent_rows();
  void measure_slopes();
  void descend();
  void scan(size_t variable);
  FitState proposal(const Inference& inference) const;
  KeyValues values_at(const std::vector<double>& positions) const;
  Trial trial_moving(size_t variable, double position, std::vector<size_t> rows) const;
  FitState state_moving(size_t variable, double position) const;
  double ratio_of(size_t row, Seconds time) const { return time / trials_.rows()[row].measured->time; }
  std::vector<double> ratios_of(const std::vector<Seconds>& times) const;
  double elasticity(size_t variable, size_t row) const;
  double cost(const FitState& state) const { return inference_.cost(variables_, state); }

  const Trials& trials_;
  Estimator estimator_;
  Inference inference_;
  std::vector<size_t> steady_rows_;
  std::vector<FreeParameter> variables_;
  std::vector<bool> is_reset_;                   ///< by variable
  std::vector<std::vector<size_t>> dependents_;  ///< the rows that may depend on each variable
  FitState state_;
  Matrix slopes_;
  int round_ = 0;
};

}  // namespace collsim

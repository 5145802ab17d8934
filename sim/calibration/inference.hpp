#pragma once

#include <memory>

#include "calibration/parameters.hpp"
#include "run/call_kind.hpp"

namespace collsim {

/// The variables' positions, and for each row the time that they give over the measured one.
struct FitState {
  std::vector<double> positions;
  std::vector<double> ratios;
};

using Matrix = std::vector<std::vector<double>>;

/// The ratios near a state, taken as linear in each variable's slowness. It costs no replay.
struct Linearisation {
  const std::vector<FreeParameter>& variables;
  const FitState& from;
  const Matrix& slopes;  ///< by variable and by row: how much the ratio grows for each unit of slowness

  FitState at(const std::vector<double>& positions) const;
};

/// Bayesian inference of the variables (docs/calibration.md). The model's own error is a Gaussian process over the
/// kinds of call, so twenty neighbouring sizes that are off alike weigh much less than twenty independent measurements.
class Inference {
 public:
  /// From these of the rows.
  Inference(const std::vector<CallKind>& kinds, const std::vector<size_t>& rows);

  /// The negative logarithm of the posterior density, up to a constant.
  double cost(const std::vector<FreeParameter>& variables, const FitState& state) const;
  /// The most probable state. A variable without slopes stays where it is.
  FitState mode(const Linearisation& model) const;
  /// Of the variables' positions, by Laplace's approximation.
  Matrix covariance(const Linearisation& model) const;
  /// Estimates how large the model's own error is on this machine, which the others depend on.
  void estimate_error(const Linearisation& model);
  /// Its standard deviation for such a call, in the logarithm of the time.
  double model_error(const CallKind& kind) const;

 private:
  struct Whitening;
  class Objective;

  std::shared_ptr<const Whitening> whitening_;
  double error_;
};

}  // namespace collsim

#include "calibration/surrogate.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>

namespace collsim {
namespace {

// Repeated runs of a benchmark differ by about this much.
constexpr double repeat_noise = 0.03;
// A row that is off by this much, in its logarithm, has half the gradient of one that is nearly right.
constexpr double outlier_scale = 0.5;
// Keeps the logarithm finite where a straight line overshoots.
constexpr double least_ratio = 1e-6;
// A variable with less than this share of every row may move the further for it.
constexpr double minor_share = 0.2;

double log_error(double ratio) { return std::log(std::max(ratio, least_ratio)); }

double row_loss(double ratio) {
  return outlier_scale * std::log1p((std::hypot(log_error(ratio), repeat_noise) - repeat_noise) / outlier_scale);
}

double row_loss_slope(double ratio) {
  const double distance = std::hypot(log_error(ratio), repeat_noise);
  return log_error(ratio) / distance / (1 + (distance - repeat_noise) / outlier_scale) / std::max(ratio, least_ratio);
}

struct LinearModel {
  const std::vector<FreeParameter>& variables;
  const FitState& from;
  const Slopes& slopes;

  FitState at(std::span<const double> positions) const {
    FitState state{{positions.begin(), positions.end()}, from.ratios};
    for (size_t variable = 0; variable < variables.size(); ++variable) {
      const double change = std::exp(positions[variable]) - std::exp(from.positions[variable]);
      for (size_t row = 0; row < state.ratios.size(); ++row) state.ratios[row] += slopes[variable][row] * change;
    }
    return state;
  }

  // The most of any row's time that the variable accounts for.
  double largest_share(size_t variable) const {
    double share = 0;
    for (size_t row = 0; row < from.ratios.size(); ++row)
      share = std::max(share, std::abs(slopes[variable][row]) * std::exp(from.positions[variable]) / from.ratios[row]);
    return share;
  }

  void differentiate(const FitState& state, double* gradient) const {
    std::vector<double> by_ratio;
    by_ratio.reserve(state.ratios.size());
    for (const double ratio : state.ratios) by_ratio.push_back(row_loss_slope(ratio));
    for (size_t variable = 0; variable < variables.size(); ++variable) {
      const double position = state.positions[variable];
      const double sum = std::inner_product(by_ratio.begin(), by_ratio.end(), slopes[variable].begin(), 0.0);
      gradient[variable] =
          sum * std::exp(position) / static_cast<double>(by_ratio.size()) + variables[variable].penalty_slope(position);
    }
  }
};

double linear_loss(unsigned count, const double* positions, double* gradient, void* data) {
  const auto& model = *static_cast<const LinearModel*>(data);
  const FitState state = model.at({positions, count});
  if (gradient) model.differentiate(state, gradient);
  return fit_loss(model.variables, state);
}

}  // namespace

double fit_loss(const std::vector<FreeParameter>& variables, const FitState& state) {
  double loss = 0;
  for (const double ratio : state.ratios) loss += row_loss(ratio);
  loss /= static_cast<double>(state.ratios.size());
  for (size_t variable = 0; variable < variables.size(); ++variable)
    loss += variables[variable].penalty(state.positions[variable]);
  return loss;
}

FitState best_if_linear(const std::vector<FreeParameter>& variables, const FitState& from, const Slopes& slopes,
                        double radius) {
  LinearModel model{variables, from, slopes};
  std::vector<double> lower = from.positions;
  std::vector<double> upper = from.positions;
  std::vector<size_t> minor;
  for (size_t variable = 0; variable < variables.size(); ++variable) {
    // A variable that no row depends on may be just clear of a limit that would bind, so its penalty must not draw it
    // back.
    const double share = model.largest_share(variable);
    if (share == 0) continue;
    lower[variable] = std::max(variables[variable].fastest, lower[variable] - radius);
    upper[variable] = std::min(variables[variable].slowest,
                               upper[variable] + std::log1p(std::expm1(radius) / std::min(1.0, share / minor_share)));
    if (share < minor_share) minor.push_back(variable);
  }

  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser(nlopt_create(NLOPT_LD_SLSQP, variables.size()),
                                                                         nlopt_destroy);
  nlopt_set_lower_bounds(optimiser.get(), lower.data());
  nlopt_set_upper_bounds(optimiser.get(), upper.data());
  nlopt_set_min_objective(optimiser.get(), linear_loss, &model);
  nlopt_set_ftol_abs(optimiser.get(), 1e-8);
  nlopt_set_maxeval(optimiser.get(), 300);
  // However it ends, NLopt leaves the best point that it has seen, and the caller tests that by replay.
  const auto minimum_near = [&](std::vector<double> positions) {
    double loss = 0;
    nlopt_optimize(optimiser.get(), positions.data(), &loss);
    return model.at(positions);
  };
  FitState best = minimum_near(from.positions);
  // A cost that starts far too small lies on a plateau, where its penalty holds it. So each is also tried from above.
  for (const size_t variable : minor) {
    std::vector<double> positions = best.positions;
    positions[variable] = upper[variable];
    if (FitState other = minimum_near(positions); fit_loss(variables, other) < fit_loss(variables, best) - 1e-5)
      best = std::move(other);
  }
  return best;
}

}  // namespace collsim

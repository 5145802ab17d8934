#include "calibration/surrogate.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>

namespace collsim {
namespace {

// Repeated runs of a benchmark differ by about this much.
constexpr double repeat_noise = 0.03;
// Keeps the logarithm finite where a straight line overshoots.
constexpr double least_ratio = 1e-6;

double log_error(double ratio) { return std::log(std::max(ratio, least_ratio)); }

struct LinearModel {
  const std::vector<Dial>& dials;
  const FitState& from;
  const Slopes& slopes;

  FitState at(std::span<const double> positions) const {
    FitState state{{positions.begin(), positions.end()}, from.ratios};
    for (size_t dial = 0; dial < dials.size(); ++dial) {
      const double change = std::exp(positions[dial]) - std::exp(from.positions[dial]);
      for (size_t row = 0; row < state.ratios.size(); ++row) state.ratios[row] += slopes[dial][row] * change;
    }
    return state;
  }

  void differentiate(const FitState& state, double* gradient) const {
    std::vector<double> by_ratio;
    by_ratio.reserve(state.ratios.size());
    for (const double ratio : state.ratios)
      by_ratio.push_back(log_error(ratio) / std::hypot(log_error(ratio), repeat_noise) / std::max(ratio, least_ratio));
    for (size_t dial = 0; dial < dials.size(); ++dial) {
      const double position = state.positions[dial];
      const double sum = std::inner_product(by_ratio.begin(), by_ratio.end(), slopes[dial].begin(), 0.0);
      gradient[dial] =
          sum * std::exp(position) / static_cast<double>(by_ratio.size()) + dials[dial].pull_slope(position);
    }
  }
};

double linear_loss(unsigned count, const double* positions, double* gradient, void* data) {
  const auto& model = *static_cast<const LinearModel*>(data);
  const FitState state = model.at({positions, count});
  if (gradient) model.differentiate(state, gradient);
  return fit_loss(model.dials, state);
}

}  // namespace

double fit_loss(const std::vector<Dial>& dials, const FitState& state) {
  double loss = 0;
  for (const double ratio : state.ratios) loss += std::hypot(log_error(ratio), repeat_noise) - repeat_noise;
  loss /= static_cast<double>(state.ratios.size());
  for (size_t dial = 0; dial < dials.size(); ++dial) loss += dials[dial].pull(state.positions[dial]);
  return loss;
}

FitState best_if_linear(const std::vector<Dial>& dials, const FitState& from, const Slopes& slopes, double radius) {
  LinearModel model{dials, from, slopes};
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser(nlopt_create(NLOPT_LD_SLSQP, dials.size()),
                                                                         nlopt_destroy);
  std::vector<double> positions = from.positions;
  for (int dial = 0; dial < std::ssize(dials); ++dial) {
    // A dial that no row feels may be just clear of a limit that would bind, so its pull must not draw it back.
    const bool is_felt = std::ranges::any_of(slopes[dial], [](double slope) { return slope != 0; });
    const double reach = is_felt ? radius : 0;
    nlopt_set_lower_bound(optimiser.get(), dial, std::max(dials[dial].fastest, positions[dial] - reach));
    nlopt_set_upper_bound(optimiser.get(), dial, std::min(dials[dial].slowest, positions[dial] + reach));
  }
  nlopt_set_min_objective(optimiser.get(), linear_loss, &model);
  nlopt_set_ftol_abs(optimiser.get(), 1e-10);
  nlopt_set_maxeval(optimiser.get(), 1000);
  // However it ends, NLopt leaves the best point that it has seen, and the caller tests that by replay.
  double loss = 0;
  nlopt_optimize(optimiser.get(), positions.data(), &loss);
  return model.at(positions);
}

}  // namespace collsim

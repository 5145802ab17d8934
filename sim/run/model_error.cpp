#include "run/model_error.hpp"

#include <algorithm>
#include <cmath>

#include "libraries/library.hpp"
#include "platform/calibration_record.hpp"
#include "platform/spec.hpp"
#include "run/call_kind.hpp"

namespace collsim {
namespace {

// From this correlation with a log on, the evidence is direct.
constexpr double least_direct_correlation = 0.3;
// With direct evidence, the model's own error grows with a fit's cross-validated one, between these bounds.
constexpr double least_fit_error = 0.04;
constexpr double usual_fit_error = 0.12;
constexpr double most_fit_error = 0.25;
// For a job that the logs hold, this share of it is left: runs differ, and so do the sizes between the measured ones.
constexpr double share_on_measured_job = 0.5;

double scale_of(const CalibrationRecord& record, double correlation) {
  const double error = std::clamp(record.error.value_or(usual_fit_error), least_fit_error, most_fit_error);
  return std::pow(error / usual_fit_error, 0.75) * (correlation > 0.99 ? share_on_measured_job : 1);
}

}  // namespace

const ErrorTable& learnt_errors() {
  // clang-format off
  static constexpr ErrorTable errors{{
      // direct      indirect      none
      {{{1.35, 1.44}, {2.19, 2.83}, {1.56, 2.73}}},  // gpu_small
      {{{1.15, 1.45}, {1.15, 1.45}, {1.14, 1.33}}},  // gpu_large
      {{{1.40, 2.40}, {2.19, 2.83}, {1.45, 4.78}}},  // cpu
  }};
  // clang-format on
  return errors;
}

Regime ErrorSources::regime() const {
  return !is_on_gpus ? Regime::cpu : largeness < 0.5 ? Regime::gpu_small : Regime::gpu_large;
}

Margins ErrorSources::margins(const ErrorTable& errors) const {
  const auto factor = [&](double Margins::*side) {
    const auto own = [&](Regime in) {
      return std::log(errors[static_cast<size_t>(in)][static_cast<size_t>(evidence)].*side);
    };
    const double usual =
        is_on_gpus ? std::lerp(own(Regime::gpu_small), own(Regime::gpu_large), largeness) : own(Regime::cpu);
    return std::exp(std::hypot(usual * scale, spread));
  };
  return {factor(&Margins::below), factor(&Margins::above)};
}

ErrorSources error_sources(const PlatformSpec& spec, const Result& result) {
  const CallKind kind = kind_of(result);
  ErrorSources sources{.is_on_gpus = module_of(kind.library).runs_on_gpus(), .largeness = kind.largeness()};
  if (!has_measured_library(spec, kind.library) || !has_measured_network(spec, kind.nodes)) return sources;
  const CalibrationRecord& record = *spec.calibration;
  const double correlation = record.uses_residuals ? interpolate(record.residuals, kind).correlation : 0;
  sources.evidence = correlation >= least_direct_correlation ? Evidence::direct : Evidence::indirect;
  if (sources.evidence == Evidence::direct) sources.scale = scale_of(record, correlation);
  // A residual takes up what the values miss on its own job.
  if (correlation <= 0.99) sources.spread = interpolate(record.spreads, kind).log_factor;
  return sources;
}

bool has_measured_library(const PlatformSpec& spec, Library library) {
  const auto costs_of = [&](Library one) { return &module_of(one).software(*spec.software); };
  return spec.calibration->is_of_site() &&
         std::ranges::count(spec.calibration->libraries, costs_of(library), costs_of) > 0;
}

bool has_measured_network(const PlatformSpec& spec, int nodes) {
  const int measured = spec.calibration->max_nodes;
  return nodes <= spec.node.domain || measured == 0 || measured > spec.node.domain;
}

}  // namespace collsim

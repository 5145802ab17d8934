#include "run/uncertainty.hpp"

#include <algorithm>
#include <cmath>

#include "platform/calibration_record.hpp"
#include "platform/spec.hpp"
#include "run/call_kind.hpp"
#include "run/model_error.hpp"
#include "run/unmeasured.hpp"

namespace collsim {
namespace {

// Most of a prediction's error is shared by all algorithms for the call. docs/ranges.md has the source of the rest.
constexpr double own_if_measured = 1.1;
constexpr double own_on_site = 1.15;
constexpr double own_on_stock = 1.3;

void scale_times(Result& result, double factor) {
  result.time = result.time.value() * factor;
  result.delivery = result.delivery * factor;
  for (std::optional<Rate>* rate : {&result.algbw, &result.busbw})
    if (*rate) **rate = **rate / factor;
  for (PhaseFigures& phase : result.phases) phase.time = phase.time * factor;
  for (RankFigures& rank : result.per_rank) rank.finish = rank.finish * factor;
}

// The rest of a trace's time is recorded, and a product's computing follows from a stated rate.
Seconds communication_in(const Result& result) {
  if (result.workload) return result.workload->simulated_transfer;
  return result.summa ? result.summa->exposed_communication : result.time.value();
}

}  // namespace

std::optional<Uncertainty> uncertainty_of(const PlatformSpec& spec, const Result& result) {
  if (spec.calibration->scope == CalibrationScope::textbook) return std::nullopt;
  const ErrorSources sources = error_sources(spec, result);
  const Margins margins = sources.margins();
  const CallKind kind = kind_of(result);
  Uncertainty uncertainty{std::sqrt(margins.below * margins.above), own_if_measured};
  if (sources.evidence == Evidence::none || interpolate(spec.calibration->residuals, kind).correlation <= 0.5) {
    uncertainty.own = sources.evidence == Evidence::none ? own_on_stock : own_on_site;
    uncertainty.unmeasured.push_back(kind.algorithm);
  }
  return uncertainty;
}

double least_sure_ratio(const PlatformSpec& spec, const Result& one, const Result& other) {
  const auto own = [&](const Result& result) {
    return std::log(uncertainty_of(spec, result).value_or(Uncertainty()).own);
  };
  constexpr double one_sided = 1.282 / 1.645;
  return std::exp(one_sided * std::hypot(own(one), own(other)));
}

void apply_calibration(Result& result, const PlatformSpec& spec) {
  const CalibrationRecord& record = *spec.calibration;
  if (record.uses_residuals) result.residual = residual_at(record.residuals, kind_of(result));
  scale_times(result, result.residual);
  if (record.scope == CalibrationScope::textbook || (result.workload && result.workload->keeps_transfers)) return;
  const Margins margins = error_sources(spec, result).margins();
  const Seconds time = result.time.value();
  const Seconds predicted = std::min(time, communication_in(result));
  result.time_low = time - predicted * (1 - 1 / margins.below);
  result.time_high = time + predicted * (margins.above - 1);
  for (const std::string& warning : warnings_of_unmeasured(spec, result)) result.warn(warning);
}

}  // namespace collsim

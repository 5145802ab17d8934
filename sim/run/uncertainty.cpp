#include "run/uncertainty.hpp"

#include <cmath>

#include "platform/calibration_record.hpp"
#include "run/call_kind.hpp"

namespace collsim {

std::optional<Uncertainty> uncertainty_of(const PlatformSpec& spec, const Result& result) {
  if (spec.name == "ideal") return std::nullopt;
  const bool is_measured = interpolate(spec.calibration->residuals, kind_of(result)).correlation > 0.5;
  if (is_measured) return Uncertainty{1.5, 1.15};
  return Uncertainty{2, 1.3, {result.selected.value_or("")}};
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
  result.time = *result.time * result.residual;
  if (const auto u = uncertainty_of(spec, result)) {
    result.time_low = *result.time / u->factor;
    result.time_high = *result.time * u->factor;
  }
}

}  // namespace collsim

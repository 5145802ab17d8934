#include "calibration/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {

double quantile_of(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], place - std::floor(place));
}

double error_within(std::vector<double> ratios, double share) {
  for (double& ratio : ratios) ratio = std::abs(ratio - 1);
  return quantile_of(std::move(ratios), share);
}

}  // namespace collsim

#include "calibration/review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "libraries/library.hpp"
#include "run/model_error.hpp"

namespace collsim {
namespace {

// Of one log and job, the rows that are off by more than some factor.
struct Outliers {
  size_t rows = 0;
  std::vector<const Measurement*> found;
  std::vector<double> factors;

  double share() const { return static_cast<double>(found.size()) / static_cast<double>(rows); }
  double median() const {
    std::vector<double> sorted = factors;
    std::ranges::sort(sorted);
    return sorted[sorted.size() / 2];
  }
  std::string where() const {
    const auto [least, most] = std::ranges::minmax(found, {}, &Measurement::size);
    return fmt::format("{} of {} rows of {} ({} to {})", found.size(), rows, least->where.file, to_string(least->size),
                       to_string(most->size));
  }
};

// Of the log and job with the largest share of them; nothing if that is under a fifth, or a single row. `factor_of`
// gives nothing for a row that is no outlier.
std::optional<Outliers> worst_outliers(const Trials& trials,
                                       const std::function<std::optional<double>(size_t row)>& factor_of) {
  std::map<std::pair<std::string, size_t>, Outliers> by_log;
  for (size_t i = 0; i < trials.rows().size(); ++i) {
    const Trials::Row& row = trials.rows()[i];
    Outliers& outliers = by_log[{row.measured->where.file, row.job}];
    ++outliers.rows;
    if (const std::optional<double> factor = factor_of(i)) {
      outliers.found.push_back(row.measured);
      outliers.factors.push_back(*factor);
    }
  }
  std::optional<Outliers> worst;
  for (const auto& [log, outliers] : by_log)
    if (outliers.found.size() > 1 && outliers.share() >= (worst ? worst->share() : 0.2)) worst = outliers;
  return worst;
}

// Healthy sites reach the upper end of a stock platform's range, so a sick one must lie well beyond that.
void warn_if_unhealthy(const Trials& trials, Fit& fit) {
  constexpr double beyond_range = 1.4;
  const PlatformSpec& base = *trials.rows()[0].measured->point.platform;
  if (base.calibration->scope == CalibrationScope::textbook) return;
  const std::optional<Outliers> slow = worst_outliers(trials, [&](size_t row) {
    const CallKind& kind = trials.rows()[row].kind;
    const double slowdown = 1 / fit.ratios_before[row];
    const ErrorSources on_stock{.is_on_gpus = module_of(kind.library).runs_on_gpus(), .largeness = kind.largeness()};
    return kind.collective && slowdown > std::pow(on_stock.margins().above, beyond_range) ? std::optional(slowdown)
                                                                                          : std::nullopt;
  });
  if (!slow) return;
  fit.record.slowdown = std::min(slow->median(), 1e6);
  fit.warnings.push_back(fmt::format(
      "the logs look unhealthy: {} take about {:.1f} times as long as on {}. Either the cluster or the launch has a "
      "fault, which the fit then takes as normal, or that base does not describe the machine",
      slow->where(), slow->median(), base.name));
}

void warn_if_bad(const Trials& trials, Fit& fit) {
  constexpr double far_off = 2;
  const std::optional<Outliers> missed = worst_outliers(trials, [&](size_t row) {
    const double factor = std::exp(std::abs(std::log(fit.ratios_after[row])));
    return factor > far_off ? std::optional(factor) : std::nullopt;
  });
  if (missed)
    fit.warnings.push_back(fmt::format(
        "the fit is bad: the model is off by more than a factor of {} on {}. Repeat that run; if it stands, the "
        "machine does something that the model lacks, and other jobs at those sizes are predicted poorly",
        far_off, missed->where()));
}

}  // namespace

void review_fit(const Trials& trials, Fit& fit) {
  for (const auto& [reason, rows] : fit.left_out)
    fit.warnings.push_back(fmt::format("left out {} rows: {}", rows, reason));
  warn_if_unhealthy(trials, fit);
  warn_if_bad(trials, fit);
  for (const std::string& key : fit.at_bounds)
    fit.warnings.push_back(
        key + " ended on its bound, and the logs would take it further; check the base's bandwidths and wiring");
}

}  // namespace collsim

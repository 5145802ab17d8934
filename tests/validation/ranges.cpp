#include "ranges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace collsim::validation {
namespace {

// The own error that would just have covered each row, as a logarithm, with the row's weight.
using NeededErrors = std::multimap<double, double>;

double weighted_quantile(const NeededErrors& errors, double share) {
  double left = 0;
  for (const auto& entry : errors) left += share * entry.second;
  for (const auto& [error, weight] : errors) {
    left -= weight;
    if (left <= 0) return error;
  }
  throw InputError("too few sites are left to learn a range from");
}

// Few sites test each of these, so they share their rows.
std::pair<Regime, Evidence> pool_of(Regime regime, Evidence evidence) {
  if (evidence != Evidence::indirect) return {regime, evidence};
  return regime == Regime::gpu_large ? std::pair(regime, Evidence::direct) : std::pair(Regime::cpu, evidence);
}

}  // namespace

ErrorTable learn_errors(const std::vector<Site>& sites, const std::string& left_out) {
  // Each case counts alike, unless it has fewer rows than this.
  constexpr size_t least_rows = 20;
  std::map<std::pair<Regime, Evidence>, NeededErrors> needed;
  for (const Site& site : sites) {
    if (!site.which.is_healthy || site.which.site == left_out) continue;
    const auto add = [&](const ErrorSources& sources, double ratio) {
      const double own = std::sqrt(std::max(0.0, std::pow(std::log(ratio), 2) - std::pow(sources.spread, 2)));
      needed[pool_of(sources.regime(), sources.evidence)].emplace(std::copysign(own / sources.scale, ratio - 1),
                                                                  1.0 / std::max(site.samples.size(), least_rows));
    };
    for (const Sample& sample : site.samples) {
      add(sample.sources, sample.row.time / sample.after);
      if (site.is_fitted())
        add({Evidence::none, sample.sources.is_on_gpus, sample.sources.largeness}, sample.row.time / sample.before);
    }
  }
  ErrorTable errors;
  for (size_t regime = 0; regime < errors.size(); ++regime)
    for (size_t evidence = 0; evidence < errors[regime].size(); ++evidence) {
      const NeededErrors& cell = needed[pool_of(static_cast<Regime>(regime), static_cast<Evidence>(evidence))];
      const auto factor = [](double error) { return std::round(100 * std::exp(std::max(0.05, error))) / 100; };
      errors[regime][evidence] = {factor(-weighted_quantile(cell, 0.05)), factor(weighted_quantile(cell, 0.95))};
    }
  return errors;
}

std::string error_table(const ErrorTable& errors) {
  std::string text = "| | Direct | Indirect | None |\n|---|--:|--:|--:|\n";
  for (size_t regime = 0; regime < errors.size(); ++regime) {
    text += "| " + name_of(static_cast<Regime>(regime)) + " |";
    for (const auto& [below, above] : errors[regime]) text += fmt::format(" {:.2f}, {:.2f} |", below, above);
    text += "\n";
  }
  return text;
}

void Coverage::add(const std::vector<Sample>& samples, const ErrorTable& errors) {
  for (const Sample& sample : samples) {
    const auto [below, above] = sample.sources.margins(errors);
    inside += sample.after / below <= sample.row.time && sample.row.time <= sample.after * above;
    widths.push_back(below * above);
  }
}

}  // namespace collsim::validation

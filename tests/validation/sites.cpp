#include "sites.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "calibration/comparison.hpp"
#include "ranges.hpp"

namespace collsim::validation {
namespace {

// In percent, over the samples for which `predict` gives a time.
double percentile(const std::vector<Sample>& samples, const auto& predict, double share = 0.5) {
  std::vector<double> ratios;
  for (const Sample& sample : samples)
    if (const std::optional<Seconds> time = std::invoke(predict, sample)) ratios.push_back(*time / sample.row.time);
  return 100 * error_within(ratios, share);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

struct SiteErrors {
  double before;
  double after;
  double tail;
  std::optional<double> line;
  double after_beside_line = 0;  ///< on the rows that the line predicts

  explicit SiteErrors(const std::vector<Sample>& samples)
      : before(percentile(samples, &Sample::before)),
        after(percentile(samples, &Sample::after)),
        tail(percentile(samples, &Sample::after, 0.9)) {
    if (std::ranges::none_of(samples, [](const Sample& sample) { return sample.line.has_value(); })) return;
    line = percentile(samples, &Sample::line);
    after_beside_line = percentile(
        samples, [](const Sample& sample) { return sample.line ? std::optional(sample.after) : std::nullopt; });
  }
};

std::string summary_line(const std::string& figure, const std::string& result, const std::string& target, bool is_met) {
  return fmt::format("| {} | {} | {} | {} |\n", figure, result, target, is_met ? "met" : "**missed**");
}

std::string at_most(const std::string& figure, double percent, double target) {
  return summary_line(figure, fmt::format("{:.0f} %", percent), fmt::format("{:g} %", target), percent <= target);
}

std::string none_of(const std::string& figure, const std::vector<std::string>& titles) {
  return summary_line(figure, titles.empty() ? "none" : join(titles, "; "), "none", titles.empty());
}

}  // namespace

bool Site::is_fitted() const {
  return std::ranges::any_of(which.folds, [](const Fold& fold) { return !fold.fit.empty(); });
}

std::string Site::base() const {
  const Value* named = which.platform.find("base");
  return "`" + (named ? *named : which.platform).text + "`";
}

std::vector<Figure> site_figures(const std::vector<Site>& sites) {
  std::vector<Figure> figures;
  figures.reserve(sites.size());
  for (const Site& site : sites) {
    const SiteErrors errors(site.samples);
    figures.push_back({site.which.title, site.base(), site.samples.size(), errors.before, errors.after});
  }
  return figures;
}

std::string summary_table(const std::vector<Site>& sites) {
  constexpr double allowed_points = 3;
  std::vector<double> medians, tails, unfitted;
  std::vector<std::string> worse_than_base, worse_than_line;
  double worst = 0;
  Coverage all;
  for (const Site& site : sites) {
    all.add(site.samples, learn_errors(sites, site.which.site));
    if (!site.is_fitted()) continue;
    const SiteErrors errors(site.samples);
    medians.push_back(errors.after);
    tails.push_back(errors.tail);
    unfitted.push_back(errors.before);
    if (site.which.is_healthy) worst = std::max(worst, errors.after);
    if (errors.after > errors.before + allowed_points) worse_than_base.push_back(site.which.title);
    if (errors.line && errors.after_beside_line > *errors.line + allowed_points)
      worse_than_line.push_back(site.which.title);
  }
  const double width = median(all.widths);
  return "| Figure | Result | Target | |\n|---|---|---|---|\n" +
         at_most(fmt::format("The median error, in the median of the {} fitted cases", medians.size()), median(medians),
                 12) +
         fmt::format("| The same before the fit | {:.0f} % | | |\n", median(unfitted)) +
         at_most("The 90th percentile of the error, in the median case", median(tails), 45) +
         at_most("The median error, in the worst healthy case", worst, 35) +
         none_of("Cases in which the fit is over 3 points worse than no fit", worse_than_base) +
         none_of("Cases in which it is over 3 points worse than the line", worse_than_line) +
         summary_line(fmt::format("Of all {} measurements, those inside their range", all.widths.size()),
                      fmt::format("{:.0f} %", all.percent()), "85 to 95 %", all.is_as_promised()) +
         summary_line("A range's upper end over its lower one, in the median", fmt::format("{:.1f}", width), "2.5",
                      width <= 2.5);
}

std::string site_table(const std::vector<Site>& sites) {
  std::string text =
      "| Machine | Base | Rows | No fit | Median | 90 % | The line; ours | Inside | High / low |\n"
      "|---|---|--:|--:|--:|--:|--:|--:|--:|\n";
  for (const Site& site : sites) {
    const SiteErrors errors(site.samples);
    Coverage coverage;
    coverage.add(site.samples, learn_errors(sites, site.which.site));
    text += fmt::format(
        "| {} | {} | {} | {} | {:.1f} % | {:.0f} % | {} | {:.0f} % | {:.1f} |\n", site.which.title, site.base(),
        site.samples.size(), site.is_fitted() ? fmt::format("{:.0f} %", errors.before) : "is the median", errors.after,
        errors.tail, errors.line ? fmt::format("{:.0f} %; {:.0f} %", *errors.line, errors.after_beside_line) : "",
        coverage.percent(), median(coverage.widths));
  }
  return text;
}

}  // namespace collsim::validation

#include "calibration/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "calibration/fit.hpp"
#include "calibration/gpu_names.hpp"
#include "core/text.hpp"
#include "platform/spec.hpp"

namespace collsim {
namespace {

// Roughly where latency rules, where it gives way, and where only bandwidth is left.
constexpr std::array band_starts{0_B, 64_KiB, 4_MiB, 64_MiB};

// Between the two nearest values, as in numpy.
double quantile_of(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], place - std::floor(place));
}

// Over the rows that have a prediction, and that `belongs` takes.
std::optional<ErrorSummary> summarise(const std::vector<ComparedRow>& rows,
                                      const std::function<bool(const Measurement&)>& belongs) {
  std::vector<double> deviations;
  std::vector<double> errors;
  int slow = 0;
  for (const ComparedRow& row : rows) {
    if (!row.deviation() || !belongs(row.measured)) continue;
    errors.push_back(std::abs(deviations.emplace_back(*row.deviation())));
    slow += row.is_slow();
  }
  if (errors.empty()) return std::nullopt;
  return ErrorSummary{quantile_of(errors, 0.5), quantile_of(errors, 0.9), quantile_of(deviations, 0.5),
                      static_cast<int>(errors.size()), slow};
}

void summarise_parts(Comparison& comparison) {
  for (size_t i = 0; i < band_starts.size(); ++i) {
    const auto to = i + 1 < band_starts.size() ? std::optional(band_starts[i + 1] - 1_B) : std::nullopt;
    const auto is_inside = [&](const Measurement& row) {
      return !row.is_training_step() && row.size >= band_starts[i] && (!to || row.size <= *to);
    };
    if (const auto errors = summarise(comparison.rows, is_inside))
      comparison.by_size.push_back({band_starts[i], to, *errors});
  }
  std::set<std::string> seen;
  for (const ComparedRow& first : comparison.rows) {
    const std::string& file = first.measured.where.file;
    if (!seen.insert(file).second) continue;
    if (const auto errors = summarise(comparison.rows, [&](const Measurement& row) { return row.where.file == file; }))
      comparison.by_log.push_back({file, *errors});
  }
}

// The rows of one or more runs under the same conditions, which have no size in common.
struct Series {
  const Measurement* first = nullptr;
  std::set<Bytes> sizes;
  std::vector<size_t> rows;
};

// A script that starts the benchmark once for each size still measures one curve.
std::vector<Series> joined_runs(std::vector<Series> runs) {
  std::vector<Series> all;
  for (Series& run : runs) {
    const auto is_measured = [&](Bytes size) { return all.back().sizes.contains(size); };
    if (all.empty() || all.back().first->conditions != run.first->conditions ||
        std::ranges::any_of(run.sizes, is_measured)) {
      all.push_back(std::move(run));
    } else {
      all.back().sizes.merge(run.sizes);
      all.back().rows.insert(all.back().rows.end(), run.rows.begin(), run.rows.end());
    }
  }
  return all;
}

void label_series(const std::vector<Series>& all, std::vector<ComparedRow>& rows) {
  if (all.size() == 1) return;
  std::map<std::string, size_t> counts;
  std::map<std::set<std::string>, size_t> repeats;
  for (const Series& series : all) {
    ++repeats[series.first->conditions];
    for (const std::string& condition : series.first->conditions) ++counts[condition];
  }
  for (size_t i = 0; i < all.size(); ++i) {
    const Measurement& first = *all[i].first;
    std::vector<std::string> parts;
    for (const std::string& condition : first.conditions)
      if (counts[condition] < all.size()) parts.push_back(condition);
    if (parts.empty() || repeats[first.conditions] > 1)
      parts.insert(parts.begin(), fmt::format("run {} (line {})", i + 1, first.where.line));
    for (const size_t row : all[i].rows) rows[row].variant = join(parts, ", ");
  }
}

void label_variants(std::vector<ComparedRow>& rows) {
  using Number = std::optional<int>;
  using Title = std::tuple<std::string, std::optional<Collective>, std::string, Settings, DataType, Number, Number>;
  std::map<Title, std::vector<Series>> alike;
  std::map<std::tuple<Title, int, std::set<std::string>>, size_t> places;
  for (size_t i = 0; i < rows.size(); ++i) {
    const Measurement& row = rows[i].measured;
    const Result& result = rows[i].predicted;
    const Title title{row.where.file,  result.collective, row.point.algorithm, row.point.settings,
                      row.point.dtype, result.ranks,      result.nodes};
    std::vector<Series>& runs = alike[title];
    const auto [place, is_new] = places.try_emplace({title, row.run, row.conditions}, runs.size());
    if (is_new) runs.push_back({&row});
    runs[place->second].sizes.insert(row.size);
    runs[place->second].rows.push_back(i);
  }
  for (auto& entry : alike) label_series(joined_runs(std::move(entry.second)), rows);
}

// A platform's residuals repeat its logs almost exactly.
void warn_of_fitted_logs(Comparison& comparison) {
  for (const ComparedRow& row : comparison.rows) {
    const PlatformSpec& spec = *row.measured.point.platform;
    const std::string& log = row.measured.where.file;
    if (spec.calibration->residuals.empty() || std::ranges::count(spec.calibration->logs, recorded_name(log)) == 0)
      continue;
    comparison.warnings.push_back(fmt::format(
        "{} was fitted to a log named like {}; errors on fitted rows do not show how well it predicts others",
        spec.name, log));
    return;
  }
}

// One for each file of collsim's own results that the comparison does not reproduce.
void warn_of_unreproduced(const std::set<std::string>& simulated, Comparison& comparison) {
  // Beyond what a spreadsheet's rounding of the times explains.
  constexpr double least_deviation = 0.005;
  for (const std::string& file : simulated)
    if (std::ranges::any_of(comparison.rows, [&](const ComparedRow& row) {
          return row.measured.where.file == file && std::abs(row.deviation().value_or(0)) > least_deviation;
        }))
      comparison.warnings.push_back(
          file +
          ": these are collsim's own results, which do not record a key that all rows share, such as "
          "platform.latency; if their run had such keys, give them again");
}

}  // namespace

std::optional<double> ComparedRow::deviation() const {
  return predicted.time ? std::optional(*predicted.time / measured.time - 1) : std::nullopt;
}

bool ComparedRow::is_slow() const { return predicted.time && measured.time > *predicted.time * slow_factor; }

std::vector<Result> predict(const std::vector<Measurement>& rows, const SweepOptions& options) {
  std::vector<Request> points;
  std::vector<size_t> places;
  places.reserve(rows.size());
  std::map<std::pair<const PlatformSpec*, std::string>, size_t> known;
  for (const Measurement& row : rows) {
    const std::string folder = row.point.given("schedule").where.file;
    const std::string label = to_string(row.point.written) + folder + (row.selected ? row.selected->name : "") + " " +
                              to_string(row.settings);
    const auto [entry, is_new] = known.try_emplace({row.point.platform.get(), label}, points.size());
    places.push_back(entry->second);
    if (!is_new) continue;
    EngineKind& engine = points.emplace_back(row.as_run()).engine;
    if (engine == EngineKind::automatic) engine = EngineKind::fast;
  }
  const std::vector<Result> distinct =
      simulate_all(points, {.check = false}, {.jobs = options.jobs, .progress = options.progress});
  std::vector<Result> results;
  results.reserve(rows.size());
  for (const size_t place : places) results.push_back(distinct[place]);
  return results;
}

Comparison compare(const Measurements& measurements, const SweepOptions& options) {
  if (measurements.rows.empty()) throw InputError("there is no row to compare");
  if (!measurements.names_platform)
    throw InputError("say which machine to compare with, as in " + example_platform(measurements.suggested_platform));
  const std::vector<Result> results = predict(measurements.rows, options);
  Comparison comparison{.left_out = measurements.left_out, .warnings = measurements.warnings};
  for (size_t i = 0; i < results.size(); ++i) {
    const Measurement& row = measurements.rows[i];
    if (results[i].status == Status::skipped)
      ++comparison.left_out[row.is_training_step() ? results[i].cause
                                                   : fmt::format("the model's {} does not apply", row.point.algorithm)];
    else
      comparison.rows.push_back({row, results[i]});
  }
  const std::optional<ErrorSummary> errors = summarise(comparison.rows, [](const Measurement&) { return true; });
  if (!errors) throw InputError("no row can be simulated: " + results[0].cause);
  comparison.errors = *errors;
  summarise_parts(comparison);
  label_variants(comparison.rows);
  warn_of_unreproduced(measurements.simulated, comparison);
  warn_of_fitted_logs(comparison);
  for (const ComparedRow& row : comparison.rows)
    for (const std::string& warning : row.predicted.warnings) add_once(comparison.warnings, warning);
  comparison.warnings = with_left_out(comparison.warnings, comparison.left_out);
  return comparison;
}

double error_within(std::vector<double> ratios, double share) {
  for (double& ratio : ratios) ratio = std::abs(ratio - 1);
  return quantile_of(std::move(ratios), share);
}

}  // namespace collsim

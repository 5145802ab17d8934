#include "report/seed_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <tuple>

#include "report/cases.hpp"
#include "report/fields.hpp"
#include "report/result_columns.hpp"
#include "report/table.hpp"
#include "run/result_json.hpp"

namespace collsim {
namespace {

bool is_seed(const Swept::value_type& entry) { return same_name(entry.first, "seed"); }

std::optional<Spread> spread_of(const std::vector<double>& values) {
  if (values.empty()) return std::nullopt;
  const auto count = static_cast<double>(values.size());
  const auto [least, most] = std::ranges::minmax(values);
  Spread spread{least == most ? least : std::accumulate(values.begin(), values.end(), 0.0) / count, {}, least, most};
  double squares = 0;
  for (const double value : values) squares += (value - spread.mean) * (value - spread.mean);
  if (count > 1) spread.deviation = std::sqrt(squares / (count - 1));
  return spread;
}

struct SeedSeries {
  Result sample;
  std::map<std::string, std::optional<Seconds>> times;  ///< by seed
};

std::vector<SeedSeries> series_of(const std::vector<Result>& results) {
  std::vector<SeedSeries> all;
  std::map<std::tuple<Swept, Library, std::optional<std::string>>, std::vector<size_t>> labelled_alike;
  for (Result result : results) {
    const auto swept = std::ranges::find_if(result.swept, is_seed);
    const std::string seed = swept == result.swept.end() ? "" : swept->second;
    std::erase_if(result.swept, is_seed);
    // Points may differ in what no label shows, and then a seed comes again.
    std::vector<size_t>& alike = labelled_alike[{result.swept, result.library, result.algorithm}];
    auto place = std::ranges::find_if(alike, [&](size_t known) { return !all[known].times.contains(seed); });
    if (place == alike.end()) {
      place = alike.insert(place, all.size());
      all.push_back({result});
    }
    SeedSeries& series = all[*place];
    series.times[seed] = result.time;
    if (!series.sample.time && result.time) series.sample = result;
  }
  return all;
}

SeedSummary summary_of(const SeedSeries& series) {
  std::vector<double> times;
  for (const auto& entry : series.times)
    if (entry.second) times.push_back(entry.second->value());
  return {series.sample, static_cast<int>(times.size()), static_cast<int>(series.times.size() - times.size()),
          spread_of(times)};
}

// Both meet the same pattern or placement under one seed, so their ratio varies less than either does.
std::optional<Spread> paired_ratios(const SeedSeries& series, const SeedSeries& best) {
  std::vector<double> ratios;
  for (const auto& [seed, time] : series.times)
    if (const auto other = best.times.find(seed); time && other != best.times.end() && other->second > Seconds())
      ratios.push_back(*time / *other->second);
  return spread_of(ratios);
}

std::vector<Result> samples_of(const std::vector<SeedSummary>& summaries) {
  std::vector<Result> samples(summaries.size());
  std::ranges::transform(summaries, samples.begin(), &SeedSummary::sample);
  return samples;
}

Json spread_json(const std::optional<Spread>& spread) {
  if (!spread) return {};
  return {{"mean", spread->mean},
          {"sd", spread->deviation ? Json(*spread->deviation) : Json()},
          {"min", spread->least},
          {"max", spread->most}};
}

Json summary_json(const SeedSummary& summary) {
  const Json result = to_json(summary.sample);
  Json row;
  for (const char* field : {"platform", "nodes", "ranks", "library", "collective", "algorithm", "selected", "settings",
                            "swept", "size_bytes", "skipped", "error"})
    if (result.contains(field)) row[field] = result[field];
  row["seeds"] = summary.seeds;
  row["seeds_without_time"] = summary.without_time;
  row["time_s"] = spread_json(summary.time);
  row["over_best"] = spread_json(summary.over_best);
  return row;
}

std::optional<double> figure_of(const std::optional<Spread>& spread, auto field) {
  return spread ? std::optional<double>((*spread).*field) : std::nullopt;
}

std::string summary_text(const std::vector<SeedSummary>& unordered) {
  const std::vector<size_t> jobs = job_numbers(samples_of(unordered));
  std::multimap<size_t, const SeedSummary*> by_job;
  for (size_t row = 0; row < jobs.size(); ++row) by_job.emplace(jobs[row], &unordered[row]);
  const bool compares =
      std::ranges::any_of(unordered, [](const SeedSummary& one) { return one.over_best.has_value(); });
  std::vector<SeedSummary> rows;
  std::vector<bool> starts_job;
  for (auto row = by_job.begin(); row != by_job.end(); ++row) {
    starts_job.push_back(compares && row != by_job.begin() && std::prev(row)->first != row->first);
    rows.push_back(*row->second);
  }

  const ResultColumns labels = result_columns(samples_of(rows));
  std::vector<Column> columns = labels.job;
  columns.insert(columns.end(), labels.method.begin(), labels.method.end());
  columns.push_back(column_of(rows, "seeds", &SeedSummary::seeds));
  const auto add_time = [&](const char* title, auto field) {
    const auto seconds = [&](const SeedSummary& row) -> std::optional<Seconds> {
      const std::optional<double> value = figure_of(row.time, field);
      return value ? std::optional(Seconds(*value)) : std::nullopt;
    };
    columns.push_back(column_of(rows, title, seconds, "time"));
  };
  add_time("mean", &Spread::mean);
  add_time("sd", &Spread::deviation);
  add_time("min", &Spread::least);
  add_time("max", &Spread::most);
  const auto add_ratio = [&](const char* title, auto field) {
    Column& ratios = columns.emplace_back(Column{title, {}, true, "over best"});
    for (const SeedSummary& row : rows) {
      const std::optional<double> value = figure_of(row.over_best, field);
      ratios.cells.push_back(value ? fmt::format("{:.3f}", *value) : "");
    }
  };
  if (compares) {
    add_ratio("mean", &Spread::mean);
    add_ratio("sd", &Spread::deviation);
  }
  for (const Column& setting : labels.spare_settings)
    if (table_width(columns) > page_width)
      std::erase_if(columns, [&](const Column& column) { return column.title == setting.title; });

  std::string notes = "sd is the standard deviation over the seeds.";
  if (compares)
    notes +=
        " The best of a group has the least mean time, and each seed's time is divided by its time for the same seed.";
  std::vector<std::string> causes;
  for (const SeedSummary& row : rows)
    if (!row.time && std::ranges::count(causes, row.sample.cause) == 0) causes.push_back(row.sample.cause);
  for (const std::string& cause : causes) notes += "\nNo time: " + cause;
  return heading(labels.constants) + "\n" + text_table(columns, starts_job) + "\n" + wrapped(notes, 0);
}

}  // namespace

void require_swept_seed(const Swept& swept) {
  if (std::ranges::none_of(swept, is_seed))
    throw InputError("there is no sweep over 'seed' to sum up; add one, as in 'seed={from: 1, to: 20, step: 1}'");
}

std::vector<SeedSummary> summarize_seeds(const std::vector<Result>& results) {
  require_swept_seed(results.at(0).swept);
  const std::vector<SeedSeries> all = series_of(results);
  std::vector<SeedSummary> summaries(all.size());
  std::ranges::transform(all, summaries.begin(), summary_of);

  std::map<size_t, std::vector<size_t>> timed_by_job;
  const std::vector<size_t> jobs = job_numbers(samples_of(summaries));
  for (size_t row = 0; row < all.size(); ++row)
    if (summaries[row].time) timed_by_job[jobs[row]].push_back(row);
  for (const auto& [job, rows] : timed_by_job) {
    if (rows.size() < 2) continue;
    const size_t best = std::ranges::min(rows, {}, [&](size_t row) { return summaries[row].time->mean; });
    for (const size_t row : rows) summaries[row].over_best = paired_ratios(all[row], all[best]);
  }
  return summaries;
}

std::string render(const std::vector<SeedSummary>& summaries, Format format) {
  if (format == Format::table) return summary_text(summaries);
  Json rows = Json::array();
  for (const SeedSummary& summary : summaries) rows.push_back(summary_json(summary));
  return render(rows, format);
}

}  // namespace collsim

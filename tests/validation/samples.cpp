#include "samples.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "baseline.hpp"
#include "calibration/comparison.hpp"
#include "calibration/fit.hpp"
#include "core/files.hpp"
#include "core/json.hpp"
#include "platform/spec.hpp"

namespace collsim::validation {
namespace {

Measurements read_entries(const std::vector<Value>& entries, const std::string& platform, const Setting& setting) {
  Measurements all;
  for (const Value& entry : entries) {
    const Value* file = entry.is_map() ? entry.find("file") : &entry;
    if (!file) entry.fail("say which log this is, with 'file'");
    std::vector<std::string> arguments{"platform=" + platform};
    for (const Value& name : file->is_list() ? file->items : std::vector{*file})
      arguments.push_back(setting.logs + "/" + parse_text(name));
    for (const Value& item : entry.items)
      if (&item != file) arguments.push_back(item.key + "=" + to_string(item));
    const Measurements measurements = read_measurements(arguments);
    all.rows.insert(all.rows.end(), measurements.rows.begin(), measurements.rows.end());
    for (const auto& [reason, rows] : measurements.left_out)
      if (reason.find("'only'") == reason.npos) all.left_out[reason] += rows;
  }
  return all;
}

void require_unseen(const Measurements& predicted, const Measurements& fitted) {
  std::set<std::string> seen;
  for (const Measurement& row : fitted.rows) seen.insert(to_string(row.where));
  for (const Measurement& row : predicted.rows) {
    if (seen.contains(to_string(row.where))) throw InputError(row.where, "this row is both fitted and predicted");
    if (std::ranges::count(row.point.platform->calibration->logs, recorded_name(row.where.file)) > 0)
      throw InputError(row.where,
                       row.point.platform->name + " was fitted to this log; use the file that it is based on");
  }
}

// `on_base` and `on_fit` are the same rows.
void add_samples(const Measurements& on_base, const Measurements& on_fit, const Setting& setting,
                 std::vector<Sample>& samples, std::map<std::string, int>& left_out) {
  const std::vector<Result> after = predict(on_fit.rows, {setting.jobs});
  const std::vector<Result> before =
      &on_fit == &on_base || !setting.tries_base ? after : predict(on_base.rows, {setting.jobs});
  for (size_t i = 0; i < on_base.rows.size(); ++i) {
    for (const Result* result : {&before[i], &after[i]})
      if (has_failed(*result)) throw InputError(on_base.rows[i].where, result->cause);
    if (after[i].status == Status::skipped)
      ++left_out[after[i].cause];
    else
      samples.push_back({on_base.rows[i], before[i].time.value(), after[i].time.value(), std::nullopt,
                         error_sources(*on_fit.rows[i].point.platform, after[i])});
  }
}

}  // namespace

Outcome run_case(const Case& which, const Setting& setting) {
  Outcome outcome;
  const std::string base = to_string(which.platform);
  const bool needs_fitted = std::ranges::count(which.figures, Measure::crossover, &FigureSpec::measure) > 0;
  for (size_t number = 0; number < which.folds.size(); ++number) {
    const Fold& fold = which.folds[number];
    const Measurements training = read_entries(fold.fit, base, setting);
    const Measurements tests = read_entries(fold.predict, base, setting);
    require_unseen(tests, training);
    for (const auto& [reason, rows] : tests.left_out) outcome.left_out[reason] += rows;
    if (fold.fit.empty()) {
      add_samples(tests, tests, setting, outcome.held_out, outcome.left_out);
      continue;
    }
    const std::string path =
        fmt::format("{}/{}{}.yaml", setting.workshop, which.name, number > 0 ? fmt::format("-{}", number + 1) : "");
    const Fit fit = calibrate(training, {setting.jobs});
    write_file(path, fitted_file(fit, path));
    fmt::print(stderr, "fitted {}\n", path);
    const std::string fitted = Json(path).dump();
    const size_t first = outcome.held_out.size();
    add_samples(tests, read_entries(fold.predict, fitted, setting), setting, outcome.held_out, outcome.left_out);
    for (size_t i = first; i < outcome.held_out.size(); ++i)
      outcome.held_out[i].line = line_in_log_nodes(training.rows, outcome.held_out[i].row);
    if (std::map<std::string, int> unused; needs_fitted)
      add_samples(training, read_entries(fold.fit, fitted, setting), setting, outcome.fitted, unused);
  }
  return outcome;
}

}  // namespace collsim::validation

#include "steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "calibration/comparison.hpp"
#include "calibration/fit.hpp"
#include "core/files.hpp"
#include "core/keys.hpp"

namespace collsim::validation {
namespace {

namespace fs = std::filesystem;

// Each is an `only`.
struct StepFold {
  Value fit;
  Value predict;

  void declare(Keys& keys) {
    keys.add("fit", fit, as::unread(), "The rows to fit on");
    keys.add("predict", predict, as::unread(), "The rows to predict");
  }
};

struct StepCase {
  std::string title;
  std::string name;
  std::string table;
  std::string layer_times;
  std::string platform;
  std::vector<StepFold> folds;
  std::optional<double> target;

  void declare(Keys& keys) {
    const Type<StepFold> fold{"{fit, predict}", [](const Value& value) { return read_record<StepFold>(value); }};
    keys.add("title", title, as::text(), "The framework and the machine");
    keys.add("name", name, as::text(), "What is predicted from what");
    keys.add("table", table, as::text(), "The measured steps");
    keys.add("layer_times", layer_times, as::text(), "Their measured layers, if those are used");
    keys.add("platform", platform, as::text(), "The base");
    keys.add("folds", folds, as::list_of(fold), "Their predictions are pooled");
    keys.add("target_percent", target, as::number(0, 100), "The most that the median error should be");
  }
};

void add_ratios(const Measurements& rows, int jobs, std::vector<double>& ratios) {
  const Comparison comparison = compare(rows, {.jobs = jobs});
  if (comparison.errors.rows != std::ssize(rows.rows)) throw InputError("a measured step could not be simulated");
  for (const ComparedRow& row : comparison.rows) ratios.push_back(1 + row.deviation().value());
}

Figure step_figure(const fs::path& path, const fs::path& tables, const fs::path& workshop, int jobs) {
  const auto which = read_record<StepCase>(read_yaml(path));
  const auto rows = [&](const std::string& platform, const Value& only) {
    std::vector<std::string> arguments{tables / which.table, "platform=" + platform, "only=" + to_string(only)};
    if (!which.layer_times.empty())
      arguments.push_back("training.layer_times=" + (tables / which.layer_times).string());
    return read_measurements(arguments);
  };
  std::vector<double> before;
  std::vector<double> after;
  for (size_t i = 0; i < which.folds.size(); ++i) {
    const Measurements seen = rows(which.platform, which.folds[i].fit);
    const Measurements unseen = rows(which.platform, which.folds[i].predict);
    for (const Measurement& row : unseen.rows)
      if (row.matches(which.folds[i].fit))
        throw InputError(row.where, path.string() + " both fits and predicts this row");
    const std::string fitted = workshop / fmt::format("steps-{}-{}.yaml", path.stem().string(), i + 1);
    write_file(fitted, fitted_file(calibrate(seen, {.jobs = jobs}), fitted));
    add_ratios(unseen, jobs, before);
    add_ratios(rows(fitted, which.folds[i].predict), jobs, after);
  }
  return {which.title,
          which.name,
          after.size(),
          100 * error_within(before, 0.5),
          100 * error_within(after, 0.5),
          fmt::format("nine in ten within {:.0f} %", 100 * error_within(after, 0.9)),
          which.target};
}

}  // namespace

std::vector<Figure> step_figures(const fs::path& source, const std::vector<std::string>& names,
                                 const fs::path& workshop, int jobs) {
  std::set<fs::path> paths;
  for (const fs::directory_entry& file : fs::directory_iterator(source / "validation/steps"))
    if (names.empty() || std::ranges::count(names, "steps") > 0 ||
        std::ranges::count(names, "steps/" + file.path().stem().string()) > 0)
      paths.insert(file.path());
  std::vector<Figure> figures;
  figures.reserve(paths.size());
  for (const fs::path& path : paths)
    figures.push_back(step_figure(path, (source / "../shared/traces/steps").lexically_normal(), workshop, jobs));
  return figures;
}

}  // namespace collsim::validation

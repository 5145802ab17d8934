#include "tuning/tune.hpp"

#include <set>
#include <utility>

#include "calibration/sources.hpp"
#include "core/text.hpp"
#include "tuning/measured.hpp"
#include "tuning/rules.hpp"
#include "tuning/score.hpp"
#include "tuning/settle.hpp"
#include "tuning/simulated.hpp"

namespace collsim {
namespace {

// A job of `measure` leaves hundreds of logs.
std::string brief_list(const std::set<std::string>& names) {
  constexpr size_t most_listed = 8;
  if (names.size() <= most_listed) return join({names.begin(), names.end()}, ", ");
  return *names.begin() + " and " + std::to_string(names.size() - 1) + " more";
}

class Tuner {
 public:
  explicit Tuner(const TuneOptions& options) : options_(options) {
    ExportOptions export_options = options.export_options;
    export_options.tolerance = options.tolerance;
    if (options.export_to) format_ = module_of(*options.export_to).rule_format(export_options);
  }

  Tuning from_scenario(const ScenarioSource& source) {
    problems_ = read_tuning_problems(source, format_.get());
    start({}, false);
    Tuning simulated = tune_simulated(problems_, groups_, options_);
    tuning_.tables = std::move(simulated.tables);
    add_warnings(simulated.warnings);
    std::set<std::string> platforms;
    for (const TuningProblem& problem : problems_) platforms.insert(problem.selector.platform->name);
    if (format_ && platforms.contains("ideal"))
      add_warnings({"`ideal` is the textbook's machine; for rules to deploy, give your own as platform=NAME"});
    return finish("a simulation of the platform ", platforms);
  }

  Tuning from_logs(Measurements logs) {
    if (const std::string why = format_ ? format_->why_platform_is_needed() : ""; !why.empty() && !logs.names_platform)
      throw InputError(why + "; give platform=NAME");
    const std::vector<MeasuredProblem> all = measured_problems(logs.rows, logs.left_out, format_.get());
    problems_.assign(all.begin(), all.end());
    start(logs.all_warnings(), true);
    tuning_.tables = tune_measured(all, groups_, options_);
    if (logs.names_platform && options_.across.empty()) {
      const std::vector<Score> scores = score_choices(all, {.jobs = options_.jobs, .progress = options_.progress});
      for (size_t i = 0; i < all.size(); ++i) tuning_.tables[i].score = scores[i];
    }
    std::set<std::string> files;
    for (const Measurement& row : logs.rows) files.insert(row.where.file);
    return finish("the measurements in ", files);
  }

 private:
  // All that can be refused is, before the work.
  void start(const std::vector<std::string>& warnings, bool is_measured) {
    groups_ = group_problems(problems_, options_.across, is_measured);
    if (format_) require_distinct_calls(*format_, problems_, groups_);
    for (ProblemGroup& group : groups_)
      if (format_) add_warnings(limit_to_jobs_between(*format_, problems_, group));
    for (const TuningProblem& problem : problems_) add_warnings(problem.warnings);
    add_warnings(warnings);
    if (options_.on_start) options_.on_start(tuning_.warnings);
  }

  Tuning finish(const std::string& source, const std::set<std::string>& names) {
    for (size_t i = 0; i < problems_.size(); ++i)
      if (const std::string command = measurement_to_settle(problems_[i], tuning_.tables[i]); !command.empty())
        tuning_.tables[i].settled_by = {command};
    if (format_)
      tuning_.rules = export_rules(*format_, problems_, groups_, tuning_, source + brief_list(names), options_);
    if (!options_.across.empty()) {
      const std::vector<TuningTable> by_job = std::exchange(tuning_.tables, {});
      for (const ProblemGroup& group : groups_) tuning_.tables.push_back(table_across(group, by_job));
    }
    return std::move(tuning_);
  }

  void add_warnings(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) add_once(tuning_.warnings, warning);
  }

  const TuneOptions& options_;
  std::unique_ptr<RuleFormat> format_;
  std::vector<TuningProblem> problems_;
  std::vector<ProblemGroup> groups_;
  Tuning tuning_;
};

}  // namespace

Tuning tune(const std::vector<std::string>& arguments, const TuneOptions& options) {
  for (const double share : {options.tolerance, options.uncertainty})
    if (!(share >= 0 && share < 1)) throw InputError("the tolerance and the uncertainty must be from 0 to below 1");
  Tuner tuner(options);
  return names_logs(arguments) ? tuner.from_logs(read_measurements(arguments))
                               : tuner.from_scenario(ScenarioSource::from_arguments(arguments));
}

}  // namespace collsim

#include <memory>
#include <nlohmann/json.hpp>

#include "progress.hpp"
#include "report/comparison.hpp"
#include "report/page.hpp"
#include "report/rule_check.hpp"
#include "results.hpp"

namespace collsim::cli {
namespace {

struct CompareArguments {
  std::vector<std::string> logs;
  Destination destination;
  std::string report;
  int jobs = available_cores();
};

Comparison compare_with_progress(const Measurements& measurements, int jobs) {
  ProgressBar bar;
  return compare(measurements, {.jobs = jobs, .progress = bar.listener()});
}

Exit compare_logs(const CompareArguments& arguments) {
  const Measurements measurements = read_measurements(arguments.logs);
  const std::string& path = arguments.destination.path;
  vet_with_report({path}, arguments.report);
  const Format format = arguments.destination.chosen_format();

  const std::vector<CheckedRange> rules = check_rules(measurements);
  if (!rules.empty() && !measurements.names_platform && arguments.report.empty()) {
    emit(render_rule_check(rules, std::nullopt, format), path);
    for (const std::string& warning : measurements.all_warnings()) warn(warning);
    return Exit::done;
  }
  const Comparison comparison = compare_with_progress(measurements, arguments.jobs);
  emit(rules.empty() ? render_comparison(comparison, format) : render_rule_check(rules, comparison, format), path);
  if (!arguments.report.empty())
    emit(comparison_report(to_json(comparison), comparison.warnings, sentences_of(rules)), arguments.report);
  for (const std::string& warning : comparison.warnings) warn(warning);
  size_t failed = 0;
  for (const ComparedRow& row : comparison.rows)
    if (has_failed(row.predicted) && failed++ == 0) complain(row.predicted.cause);
  return report_failures(failed, comparison.rows.size());
}

}  // namespace

Command compare_command() {
  const auto arguments = std::make_shared<CompareArguments>();
  return {"compare",
          "Put predictions beside a benchmark's measurements",
          "  collsim compare four-nodes.log platform=dgx-h100\n"
          "  collsim compare by_algorithm.csv platform=cpu-infiniband\n"
          "  collsim compare pairs/logs.yaml only.size.from=1MiB --report comparison.html",
          {{"logs", &arguments->logs, "Logs, CSV tables or YAML manifests, platform=NAME, and any KEY=VALUE"},
           arguments->destination.format_argument(),
           arguments->destination.path_argument(),
           {"--report", &arguments->report, "Also write charts to this HTML file"},
           jobs_argument(arguments->jobs, "Rows to simulate")},
          [arguments] { return compare_logs(*arguments); }};
}

}  // namespace collsim::cli

#include <memory>

#include "progress.hpp"
#include "report/diagnosis.hpp"
#include "report/page.hpp"
#include "results.hpp"

namespace collsim::cli {
namespace {

struct DiagnoseArguments {
  std::vector<std::string> logs;
  Destination destination;
  std::string report;
  int jobs = available_cores();
};

Diagnosis diagnose_with_progress(const Measurements& logs, int jobs) {
  ProgressBar bar;
  return diagnose(logs, {.jobs = jobs, .progress = bar.listener()});
}

Exit diagnose_logs(const DiagnoseArguments& arguments) {
  const Measurements logs = read_measurements_or_none(arguments.logs);
  vet_with_report({arguments.destination.path}, arguments.report);
  const Format format = arguments.destination.chosen_format();

  const Diagnosis diagnosis = diagnose_with_progress(logs, arguments.jobs);
  emit(render_diagnosis(diagnosis, format), arguments.destination.path);
  if (!arguments.report.empty()) emit(diagnosis_report(diagnosis), arguments.report);
  for (const std::string& warning : diagnosis.warnings) warn(warning);
  return diagnosis.healthy ? Exit::done : Exit::unhealthy;
}

}  // namespace

Command diagnose_command() {
  const auto arguments = std::make_shared<DiagnoseArguments>();
  return {"diagnose",
          "Say whether a cluster is healthy, and which host or cause is to blame",
          "  collsim diagnose four-nodes.log platform=dgx-h100\n"
          "  collsim diagnose pairs/logs.yaml --report health.html  # exit status 4",
          {{"logs", &arguments->logs, "Logs, CSV tables or YAML manifests, and any platform=NAME and KEY=VALUE"},
           arguments->destination.format_argument(),
           arguments->destination.path_argument(),
           {"--report", &arguments->report, "Also write charts to this HTML file"},
           jobs_argument(arguments->jobs, "Rows to simulate")},
          [arguments] { return diagnose_logs(*arguments); }};
}

}  // namespace collsim::cli

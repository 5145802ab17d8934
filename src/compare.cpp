#include <memory>
#include <nlohmann/json.hpp>

#include "calibration/comparison.hpp"
#include "progress.hpp"
#include "report/comparison.hpp"
#include "report/page.hpp"
#include "results.hpp"

namespace collsim::cli {
namespace {

struct CompareArguments {
  std::vector<std::string> logs;
  Destination destination;
  std::string report;
  int jobs = available_cores();
};

Json compare_with_progress(const Evidence& evidence, int jobs) {
  ProgressBar bar;
  return compare(evidence, {.jobs = jobs, .progress = bar.listener()});
}

Exit compare_logs(const CompareArguments& arguments) {
  Evidence evidence = read_evidence(arguments.logs);
  if (!evidence.names_platform) throw InputError("say which machine to compare with, as in platform=dgx-h100");
  const std::string& path = arguments.destination.path;
  vet_with_report({path}, arguments.report);
  arguments.destination.vet_format();

  const Json comparison = compare_with_progress(evidence, arguments.jobs);
  emit(render_comparison(comparison, arguments.destination.chosen_format()), path);
  evidence.left_out = comparison["left_out"];
  for (const std::string& warning : unrepeated_results(evidence, comparison)) evidence.warnings.push_back(warning);
  if (!arguments.report.empty()) emit(comparison_report(comparison, evidence.remarks()), arguments.report);
  for (const std::string& remark : evidence.remarks()) warn(remark);
  const Json& points = comparison["points"];
  const auto failed = std::ranges::find_if(points, [](const Json& point) { return point.contains("error"); });
  if (failed != points.end()) complain((*failed)["error"]);
  return status_of(points);
}

}  // namespace

Command compare_command() {
  const auto arguments = std::make_shared<CompareArguments>();
  return {"compare",
          "Put predictions beside a benchmark's measurements",
          "  collsim compare all_reduce.log platform=dgx-h100\n"
          "  collsim compare osu_bcast.txt platform=cpu-infiniband nodes=4 ranks=4 library=openmpi\n"
          "  collsim compare logs.yaml only.size.from=1MiB --report comparison.html",
          {{"logs", &arguments->logs, "Logs, CSV tables or YAML manifests, platform=NAME, and any KEY=VALUE"},
           arguments->destination.format_argument(),
           arguments->destination.path_argument(),
           {"--report", &arguments->report, "Also write charts to this HTML file"},
           jobs_argument(arguments->jobs, "Rows to simulate")},
          [arguments] { return compare_logs(*arguments); }};
}

}  // namespace collsim::cli

#include <fmt/core.h>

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
  return compare(evidence, {.jobs = jobs, .progress = [&](size_t done, size_t total) { bar.show(done, total); }});
}

Exit compare_logs(const CompareArguments& arguments) {
  if (arguments.jobs < 1) throw InputError("-j needs at least 1");
  Evidence evidence = read_evidence(arguments.logs);
  if (!evidence.names_platform) throw InputError("say which machine to compare with, as in platform=dgx-h100");
  const std::string& path = arguments.destination.path;
  for (const std::string& file : {path, arguments.report}) protect_inputs(file);
  if (!path.empty() && path == arguments.report) throw InputError({path}, "two outputs name this file");

  const Json comparison = compare_with_progress(evidence, arguments.jobs);
  emit(render_comparison(comparison, arguments.destination.chosen_format()), path);
  evidence.left_out = comparison["left_out"];
  if (!arguments.report.empty()) emit(comparison_report(comparison, evidence.remarks()), arguments.report);
  for (const std::string& remark : evidence.remarks()) fmt::print(stderr, "warning: {}\n", remark);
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
           {"-j,--jobs", &arguments->jobs, "Rows to simulate at once; by default one for each core"}},
          [arguments] { return compare_logs(*arguments); }};
}

}  // namespace collsim::cli

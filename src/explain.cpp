#include <algorithm>
#include <memory>

#include "report/explanation.hpp"
#include "report/training.hpp"
#include "results.hpp"

namespace collsim::cli {
namespace {

struct ExplainArguments {
  std::vector<std::string> scenario;
  std::string format;
  int jobs = available_cores();
};

Exit explain_scenario(const ExplainArguments& arguments) {
  const std::vector<Request> points = requests_in(ScenarioSource::from_arguments(arguments.scenario));
  // A step's own figures say where its time goes.
  if (std::ranges::any_of(points, is_training))
    return deliver(run_with_progress(points, {.detail = true}, {arguments.jobs}), {.format = arguments.format});
  for (const Request& point : points) require_short_loops(point, "explain");
  const std::vector<Result> results = run_with_progress(points, {}, {arguments.jobs});
  if (results.size() == 1 && !results[0].is_done()) return deliver(results, {});
  std::vector<JobExplanation> jobs;
  for (const JobGroup& group : group_by_job(points, results)) jobs.push_back(explain(group, points, results));
  emit(arguments.format == "json" ? explanations_json(jobs) : explanations_text(jobs));
  return status_of(results);
}

}  // namespace

Command explain_command() {
  const auto arguments = std::make_shared<ExplainArguments>();
  return {"explain",
          "Say where a scenario's time goes, and why one algorithm beats another",
          "  collsim explain collective=allreduce 'algorithm=[ring, recursive-doubling]' ranks=16 size=64KiB\n"
          "  collsim explain platform=dgx-h100 nodes=2 collective=allreduce algorithm=nccl size=1MiB",
          {scenario_argument(arguments->scenario),
           {"--format", &arguments->format, "By default a table", {"table", "json"}},
           jobs_argument(arguments->jobs, "Points to run")},
          [arguments] { return explain_scenario(*arguments); }};
}

}  // namespace collsim::cli

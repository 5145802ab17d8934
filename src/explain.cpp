#include <memory>
#include <nlohmann/json.hpp>

#include "report/cases.hpp"
#include "report/explanation.hpp"
#include "report/explanation_text.hpp"
#include "results.hpp"

namespace collsim::cli {
namespace {

struct ExplainArguments {
  std::vector<std::string> scenario;
  std::string format;
  int jobs = available_cores();
};

Json explain_lineup(const Lineup& lineup, const std::vector<Request>& points, const Json& results) {
  Json answer{{"question", question_of(results[lineup.points[0]])},
              {"explanations", Json::array()},
              {"left_out", Json::object()}};
  for (size_t rival = 0; rival < lineup.points.size(); ++rival) {
    const Json& result = results[lineup.points[rival]];
    if (result_from_json(result).status == Status::done)
      answer["explanations"].push_back(
          explanation(TracedRun(points[lineup.points[rival]]), result, lineup.names[rival]));
    else
      answer["left_out"][lineup.names[rival]] = result.value("skipped", result.value("error", ""));
  }
  answer["verdict"] = deciding_term(answer["explanations"]);
  return answer;
}

Exit explain(const ExplainArguments& arguments) {
  const std::vector<Request> points = requests_in(ScenarioSource::from_arguments(arguments.scenario));
  const Json results = run_with_progress(points, {}, {arguments.jobs});
  if (results.size() == 1 && result_from_json(results[0]).status != Status::done) return deliver(results, {});
  Json answers = Json::array();
  for (const Lineup& lineup : lineups_of(points, results)) answers.push_back(explain_lineup(lineup, points, results));
  emit(arguments.format == "json" ? json_file({{"format", 1}, {"cases", answers}}) : explanation_text(answers));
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
          [arguments] { return explain(*arguments); }};
}

}  // namespace collsim::cli

#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "scenario/pipeline.hpp"

namespace collsim::cli {
namespace {

std::string subject_of(const Point& point) {
  std::string subject = point.scenario.steps      ? "program"
                        : point.scenario.schedule ? point.algorithm_name
                                                  : point.algorithm_name + " " + name_of(*point.scenario.collective);
  for (const auto& [key, value] : point.swept)
    if (key != "algorithm" && key != "collective" && key != "schedule") subject += fmt::format(", {} {}", key, value);
  return subject;
}

Exit check(const std::vector<std::string>& scenario) {
  const std::vector<Point> points = read_points(ScenarioSource::from_arguments(scenario));
  const bool alone = points.size() == 1;
  Exit exit = Exit::done;
  for (const Point& point : points) {
    const Json result = run_point(point, {.replay = false});
    const Verdict verdict = verdict_of(result);
    if (verdict == Verdict::done) {
      emit(fmt::format("ok: {}{}\n", subject_of(point),
                       result["verified"] ? "" : " (no deadlock; its data flow was not verified)"));
    } else if (verdict == Verdict::skipped && !alone) {
      emit(fmt::format("skipped: {}: {}\n", subject_of(point), result["skipped"].get<std::string>()));
    } else {
      const std::string cause = result[verdict == Verdict::skipped ? "skipped" : "error"];
      complain(alone ? cause : subject_of(point) + ": " + cause);
      if (exit != Exit::wrong)
        exit = verdict == Verdict::wrong ? Exit::wrong : alone ? Exit::unusable : Exit::some_failed;
    }
  }
  return exit;
}

}  // namespace

Command check_command() {
  const auto scenario = std::make_shared<std::vector<std::string>>();
  return {
      "check",
      "Prove a scenario's schedules and buffers correct, without timing them",
      "  collsim check collective=allreduce algorithm=all ranks=13 count=1000\n"
      "  collsim check collective=allreduce algorithm=ring ranks=4 count=1024 buffers.recv_offset=512  # exit status 1",
      {{"scenario", scenario.get(), "A file or a built-in name, and any KEY=VALUE"}},
      [scenario] { return check(*scenario); }};
}

}  // namespace collsim::cli

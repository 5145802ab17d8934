#include <fmt/core.h>

#include <memory>

#include "report/training.hpp"
#include "results.hpp"

namespace collsim::cli {
namespace {

struct CheckArguments {
  std::vector<std::string> scenario;
  int jobs = available_cores();
};

std::string subject_of(const Request& point) {
  std::string subject = is_training(point) ? "training step" : point.algorithm.empty() ? "program" : point.algorithm;
  if (point.takes_algorithm()) subject += " " + name_of(*point.collective);
  for (const auto& [key, value] : point.swept)
    if (key != "algorithm" && key != "collective" && key != "schedule") subject += fmt::format(", {} {}", key, value);
  return subject;
}

Exit check(const CheckArguments& arguments) {
  const std::vector<Request> points = requests_in(ScenarioSource::from_arguments(arguments.scenario));
  const std::vector<Result> results = run_with_progress(points, {.replay = false}, {arguments.jobs});
  const bool alone = points.size() == 1;
  Exit exit = Exit::done;
  for (size_t i = 0; i < points.size(); ++i) {
    const Request& point = points[i];
    const Result& result = results[i];
    if (result.is_done()) {
      emit(fmt::format("ok: {}{}\n", subject_of(point),
                       result.verified.value_or(false) ? "" : " (no deadlock; its data flow was not verified)"));
    } else if (result.status == Status::skipped && !alone) {
      emit(fmt::format("skipped: {}: {}\n", subject_of(point), result.cause));
    } else {
      complain(alone ? result.cause : subject_of(point) + ": " + result.cause);
      if (exit != Exit::wrong)
        exit = result.status == Status::wrong ? Exit::wrong : alone ? Exit::unusable : Exit::some_failed;
    }
  }
  pass_on_warnings(results);
  return exit;
}

}  // namespace

Command check_command() {
  const auto arguments = std::make_shared<CheckArguments>();
  return {
      "check",
      "Prove a scenario's schedules and buffers correct, without timing them",
      "  collsim check collective=allreduce algorithm=all ranks=13 count=1000\n"
      "  collsim check collective=allreduce algorithm=ring ranks=4 count=1024 buffers.recv_offset=512  # exit status 1",
      {scenario_argument(arguments->scenario), jobs_argument(arguments->jobs, "Points to check")},
      [arguments] { return check(*arguments); }};
}

}  // namespace collsim::cli

#include <fmt/core.h>

#include <memory>

#include "command.hpp"
#include "extensions.hpp"
#include "report/rounds.hpp"
#include "report/training.hpp"
#include "run/observation.hpp"
#include "run/simulate.hpp"
#include "schedule/formats/yaml_writer.hpp"
#include "schedule/limits.hpp"
#include "sweep/requests.hpp"

namespace collsim::cli {
namespace {

struct ScheduleArguments {
  std::vector<std::string> scenario;
  std::string output;
};

Exit show(const ScheduleArguments& arguments) {
  const std::vector<Request> points = requests_in(ScenarioSource::from_arguments(arguments.scenario));
  if (points.size() != 1)
    throw InputError(fmt::format("the scenario has {} points; choose one with KEY=VALUE", points.size()));

  if (is_training(points[0]))
    throw InputError("a training step has a schedule for each of its calls; `collsim run` lists those");

  require_extension(arguments.output, {".yaml"});
  vet_outputs({arguments.output});
  protect_other_kinds(arguments.output, {".yaml", ".yml"});

  const ScheduleUseScope scope(
      arguments.output.empty()
          ? ScheduleUse{.most_operations = most_operations_listed, .limited_for = "a listing"}
          : ScheduleUse{.most_operations = most_operations_written, .limited_for = "a schedule's file"});
  const std::shared_ptr<const Work> work = prepare(points[0]).work;
  const Schedule& schedule = work->schedule;
  with_remedy(work->remedy, [&] { require_operations_fit(static_cast<double>(schedule.operations.size())); });
  emit(arguments.output.empty() ? rounds_table(schedule) : schedule_yaml(schedule), arguments.output);
  // Last, since seeing a wrong schedule helps to mend it.
  prove(*work);
  return Exit::done;
}

}  // namespace

Command schedule_command() {
  const auto arguments = std::make_shared<ScheduleArguments>();
  return {"schedule",
          "Print a schedule round by round, or write it as YAML to edit",
          "  collsim schedule collective=allreduce algorithm=ring ranks=4 count=8\n"
          "  collsim schedule collective=allreduce algorithm=ring ranks=4 count=8 -o mine.yaml\n"
          "  collsim run schedule=mine.yaml size=1MiB",
          {scenario_argument(arguments->scenario),
           {"-o,--output", &arguments->output, "Write it to this file, for the `schedule` key to read"}},
          [arguments] { return show(*arguments); }};
}

}  // namespace collsim::cli

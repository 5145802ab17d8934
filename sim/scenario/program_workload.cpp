#include "scenario/program_workload.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "analysis/steps.hpp"
#include "platform/software_stack.hpp"
#include "scenario/steps.hpp"

namespace collsim {
namespace {

// Each step has an entry for each rank.
constexpr int64_t max_visits = 20'000'000;

Program::Step computation(const StepSpec& spec, const Platform& platform, std::vector<std::vector<Rank>> groups) {
  Program::Step step{spec.name, spec.after, {}, true};
  step.duration = spec.compute.value_or(Flops(spec.flops.value_or(0)) / platform.spec().device.compute_rate);
  for (std::vector<Rank>& members : groups) step.parts.push_back({std::move(members)});
  return step;
}

// Groups may differ in size or place, and so in what a selector chooses. `labels` describe the first.
Program::Step collective(const StepSpec& spec, const Problem& job, std::vector<std::vector<Rank>> groups,
                         Json& labels) {
  Program::Step step{spec.name, spec.after};
  // The executor charges for entering the program, which stands for the calls that begin it.
  if (!spec.after.empty()) step.duration = job.software->of(job.library).call_overhead;
  for (std::vector<Rank>& members : groups) {
    Problem problem = job.among(members, spec.call.call(static_cast<int>(members.size())));
    problem.settings = spec.settings;
    const Plan plan = make_plan(*spec.algorithm, std::move(problem));
    if (step.parts.empty()) {
      labels["collective"] = name_of(plan.problem.call.collective);
      labels["algorithm"] = spec.algorithm->name;
      add_plan(labels, plan);
      labels["size_bytes"] = plan.problem.call.size().value();
    }
    step.parts.push_back({std::move(members), plan.schedule()});
  }
  return step;
}

Program build_program(const std::vector<StepSpec>& specs, const Point& point, const Platform& platform, Json& labels) {
  const Problem job{{}, point.library, platform.machine(), platform.spec().software};
  Program program{platform.ranks(), point.scenario.element()};
  for (const StepSpec& spec : specs) {
    auto groups = groups_named(spec.group, point.scenario.mesh, platform.machine());
    Json& own = labels.emplace_back(Json{
        {"name", spec.name}, {"collective", nullptr}, {"groups", groups.size()}, {"group_size", groups[0].size()}});
    try {
      program.steps.push_back(spec.algorithm ? collective(spec, job, std::move(groups), own)
                                             : computation(spec, platform, std::move(groups)));
    } catch (const NotApplicable& error) {
      throw NotApplicable(fmt::format("step '{}': {}", spec.name, error.what()));
    }
  }
  return program;
}

// Steps have buffers of their own and wait only for earlier ones, so the whole is right if each part is.
void check_parts(const Program& program) {
  for (const Program::Step& step : program.steps)
    for (const Program::Part& part : step.parts) {
      try {
        if (!step.computes) check(part.schedule);
      } catch (const CheckError& error) {
        throw CheckError(
            fmt::format("step '{}', in the group of rank {}: {}", step.name, part.members[0], error.what()));
      }
    }
}

Schedule without_streams(Program program) {
  for (Program::Step& step : program.steps)
    for (Program::Part& part : step.parts)
      if (part.schedule.proof) part.schedule = part.schedule.proof();
  return join_steps(program).schedule;
}

Work program_work(const std::vector<StepSpec>& specs, const Point& point, const Platform& platform, Json& result) {
  const Scenario& scenario = point.scenario;
  if (std::ssize(specs) * platform.ranks() > max_visits)
    scenario.fail("steps", fmt::format("steps times ranks may be at most {}", max_visits));
  Json labels = Json::array();
  const auto program = std::make_shared<const Program>(build_program(specs, point, platform, labels));
  JoinedProgram joined = join_steps(*program);
  joined.schedule.proof = [program] { return without_streams(*program); };
  add_sizes(result, joined.schedule.call);
  return {.schedule = std::move(joined.schedule),
          .prove =
              [program](const Schedule& /*whole*/) {
                check_parts(*program);
                return true;
              },
          .add_figures =
              [labels, steps = std::move(joined.steps)](Json& into, const Observation& seen) {
                into["steps"] = labels;
                add_step_figures(into, steps, seen);
              }};
}

}  // namespace

void adopt_program(Point& point) {
  Scenario& scenario = point.scenario;
  if (!scenario.mesh.axes.empty()) {
    if (scenario.job.ranks.value_or(scenario.mesh.size()) != scenario.mesh.size())
      scenario.fail("ranks", fmt::format("the mesh has {} ranks", scenario.mesh.size()));
    scenario.job.ranks = scenario.mesh.size();
  }
  const auto steps = std::make_shared<const Steps>(read_steps(scenario));
  point.library = steps->library;
  point.workload = [steps](const Point& at, const Platform& platform, Json& result) {
    return program_work(steps->specs, at, platform, result);
  };
}

}  // namespace collsim

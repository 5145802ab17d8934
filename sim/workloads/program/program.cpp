#include "workloads/program/program.hpp"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "libraries/library.hpp"
#include "libraries/mpi/software.hpp"
#include "platform/software.hpp"
#include "schedule/limits.hpp"
#include "workloads/program/figures.hpp"
#include "workloads/program/steps.hpp"
#include "workloads/program/warnings.hpp"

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

// Steps that differ only in their names and in what they wait for have the same schedules.
std::string kind_of(const StepSpec& spec) {
  Value keys = spec.call.written;
  keys.erase("name");
  keys.erase("after");
  return to_string(keys);
}

// Foresees the size of the whole from the first group of the first step of each kind.
class ProgramSize {
 public:
  explicit ProgramSize(const std::vector<StepSpec>& specs) {
    for (const StepSpec& spec : specs) ++unseen_[kind_of(spec)];
  }

  // Each of a step's ranks also enters and leaves it. A computation has no plan.
  void add(const StepSpec& spec, const std::vector<std::vector<Rank>>& groups, size_t of_first, const Plan* plan) {
    const int steps = std::exchange(unseen_[kind_of(spec)], 0);
    size_t each = 0;
    for (const std::vector<Rank>& group : groups)
      each += group.size() + (group.size() < groups[0].size() ? 0 : of_first);
    operations_ += static_cast<double>(each) * steps;
    if (plan && each > largest_) {
      largest_ = each;
      for_largest_ = fmt::format(", or shrink step '{}': {}", spec.name, plan->how_to_shrink());
    }
    // The parts are kept beside the joined schedule.
    constexpr double bytes_per_operation = 280;
    with_remedy(remedy(), [&] {
      require_operations_fit(operations_, Collective::custom);
      require_memory(bytes_per_operation * operations_);
    });
  }

  std::string remedy() const { return "use fewer steps" + for_largest_; }

 private:
  std::map<std::string, int> unseen_;  ///< how many steps there are of each kind
  double operations_ = 0;
  size_t largest_ = 0;
  std::string for_largest_;
};

Schedule schedule_of_step(const StepSpec& spec, const Plan& plan) {
  try {
    return plan.schedule();
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(fmt::format("step '{}': {}", spec.name, error.what()));
  }
}

// Groups may differ in size or place, and so in what a selector chooses. `labels` describe the first.
Program::Step collective(const StepSpec& spec, const Problem& job, const std::vector<std::vector<Rank>>& groups,
                         ProgramSize& size, Json& labels) {
  Program::Step step{spec.name, spec.after};
  // The executor charges for entering the program, which stands for the calls that begin it.
  const SoftwareStack& software = *job.software;
  if (!spec.after.empty())
    step.duration = module_of(job.library).software(software).call_overhead * software.delay_scale;
  for (const std::vector<Rank>& members : groups) {
    Problem problem = job.among(members, spec.call.call(static_cast<int>(members.size())));
    problem.settings = spec.settings;
    const Plan plan = make_plan(*spec.algorithm, std::move(problem));
    step.parts.push_back({members, schedule_of_step(spec, plan)});
    if (step.parts.size() > 1) continue;
    if (job.library == Library::mpich || job.library == Library::openmpi)
      step.duration += software.get<MpiSoftware>().staging_time(plan.problem.call, software.delay_scale);
    labels["collective"] = name_of(plan.problem.call.collective);
    labels["algorithm"] = spec.algorithm->name;
    add_plan(labels, plan);
    labels["size_bytes"] = plan.problem.call.size().value();
    size.add(spec, groups, step.parts[0].schedule.operations.size(), &plan);
  }
  return step;
}

Program build_program(const std::vector<StepSpec>& specs, const Point& point, const Platform& platform,
                      ProgramSize& size, Json& labels) {
  const Problem job{{}, point.library, platform.machine(), platform.spec().software};
  Program program{platform.ranks(), point.scenario.element()};
  for (const StepSpec& spec : specs) {
    const auto groups = groups_named(spec.group, point.scenario.mesh, platform.machine());
    Json& own = labels.emplace_back(Json{
        {"name", spec.name}, {"collective", nullptr}, {"groups", groups.size()}, {"group_size", groups[0].size()}});
    if (!spec.algorithm) size.add(spec, groups, 0, nullptr);
    try {
      program.steps.push_back(spec.algorithm ? collective(spec, job, groups, size, own)
                                             : computation(spec, platform, groups));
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
    scenario.fail("steps", fmt::format("steps times ranks may be at most {}; use fewer of either", max_visits));
  Json labels = Json::array();
  ProgramSize size(specs);
  const auto program = std::make_shared<const Program>(build_program(specs, point, platform, size, labels));
  JoinedProgram joined = with_remedy(size.remedy(), [&] { return join_steps(*program); });
  for (const std::string& warning : program_warnings(point, specs, *program)) add_warning(result, warning);
  if (std::ranges::any_of(specs, [](const StepSpec& spec) { return spec.flops > 0; }))
    warn_if_computing_is_free(result, platform);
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
              },
          .remedy = size.remedy()};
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

#include <fmt/core.h>

#include <map>
#include <set>

#include "schedule/limits.hpp"
#include "schedule/program.hpp"
#include "workloads/collective.hpp"
#include "workloads/program/groups.hpp"
#include "workloads/program/warnings.hpp"

namespace collsim {
namespace {

using Groups = std::vector<std::vector<Rank>>;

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
    for (const StepSpec& spec : specs)
      if (spec.repeat == 0) ++unseen_[kind_of(spec)];
  }

  // A computation has no plan.
  void add(const StepSpec& spec, const Groups& groups, size_t of_first, const Plan* plan) {
    const int steps = std::exchange(unseen_[kind_of(spec)], 0);
    const size_t each =
        of_first * std::ranges::count_if(groups, [&](const auto& group) { return group.size() >= groups[0].size(); });
    operations_ += static_cast<double>(each) * steps;
    if (plan && each > largest_) {
      largest_ = each;
      for_largest_ = fmt::format(", or shrink step '{}': {}", spec.name, plan->how_to_shrink());
    }
    with_remedy(remedy(), [&] { require_operations_fit(operations_, Collective::custom); });
  }

  std::string remedy() const { return "use fewer steps" + for_largest_; }

 private:
  std::map<std::string, int> unseen_;  ///< how many steps there are of each kind
  double operations_ = 0;
  size_t largest_ = 0;
  std::string for_largest_;
};

class ProgramWriter {
 public:
  ProgramWriter(const std::vector<StepSpec>& specs, const Mesh& mesh, const Request& request, const Platform& platform)
      : specs_(specs), mesh_(mesh), request_(request), platform_(platform) {}

  Work write(Result& result) {
    std::vector<StepFigures> labels(specs_.size());
    int loop = -1;
    for (int step = 0; step < std::ssize(specs_); ++step) {
      const StepSpec& spec = specs_[step];
      for (; loop != spec.loop; loop = specs_[loop].loop) builder_.end_loop();
      try {
        with_remedy(size_.remedy(), [&] { add(spec, labels[step]); });
      } catch (const NotApplicable& error) {
        throw NotApplicable(fmt::format("step '{}': {}", spec.name, error.what()));
      } catch (const OutOfMemory& error) {
        throw OutOfMemory(fmt::format("step '{}': {}", spec.name, error.what()));
      }
      if (spec.repeat > 0) loop = step;
    }
    result.steps = std::move(labels);
    return {.schedule = builder_.finish(), .remedy = size_.remedy()};
  }

 private:
  void add(const StepSpec& spec, StepFigures& labels) {
    if (spec.repeat > 0) {
      builder_.begin_loop(spec.name, spec.after, spec.repeat);
      return;
    }
    builder_.begin_step(spec.name, spec.after);
    Groups groups = groups_named(spec.group, mesh_, platform_.machine());
    if (spec.at) groups = groups_at(std::move(groups), *spec.at, mesh_);
    if (spec.call.collective) return add_collective(spec, groups, labels);
    size_.add(spec, groups, groups[0].size(), nullptr);
    const Seconds duration =
        spec.compute.value_or(Flops(spec.flops.value_or(0)) / platform_.spec().device.compute_rate);
    for (const std::vector<Rank>& members : groups) {
      Schedule call = computation(static_cast<int>(members.size()), duration);
      call.library = request_.effective_library();
      builder_.add_call(call, members);
    }
  }

  // Groups may differ in size or place, and so in what a selector chooses. `labels` describe the first.
  void add_collective(const StepSpec& spec, const Groups& groups, StepFigures& labels) {
    const Algorithm& algorithm = *spec.call.named_algorithm();
    for (const std::vector<Rank>& members : groups) {
      Problem problem = job_.among(members, spec.call.call(static_cast<int>(members.size())));
      problem.library = spec.call.effective_library();
      problem.settings = spec.call.settings;
      const Plan plan = make_plan(algorithm, std::move(problem));
      const Schedule call = plan.schedule();
      if (&members == groups.data()) {
        labels = {.algorithm = algorithm.name,
                  .selected = plan.algorithm->name,
                  .settings = plan.problem.settings,
                  .rule = plan.rule,
                  .group = group_label(spec.group)};
        size_.add(spec, groups, call.operations.size(), &plan);
      }
      builder_.add_call(call, members);
    }
  }

  const std::vector<StepSpec>& specs_;
  const Mesh& mesh_;
  const Request& request_;
  const Platform& platform_;
  const Problem job_{.machine = platform_.machine(), .software = platform_.spec().software};
  ProgramSize size_{specs_};
  ProgramBuilder builder_{platform_.ranks(), request_.element(), request_.effective_library()};
};

class ProgramWorkload : public Workload {
 public:
  const char* key() const override { return "steps"; }

  void declare(Keys& keys) override {
    keys.add("steps", std::ignore, steps_type(), "A program to run in place of one collective");
    keys.add("repeat", repeat_, repeat_type(), "How many times a program runs its steps");
    keys.add("mesh", mesh_, as::mesh(), "Axes along which a program's steps group the ranks");
  }

  void complete(Request& request, FileCache& /*files*/) override {
    request.refuse({"collective"}, "'steps'");
    if (!mesh_.axes.empty()) {
      if (request.job.ranks.value_or(mesh_.size()) != mesh_.size())
        request.fail("ranks", fmt::format("the mesh has {} ranks", mesh_.size()));
      request.job.ranks = mesh_.size();
    }
    request.require_one_size();
    specs_ = read_steps(request.given("steps"), repeat_, request);
    request.algorithm.clear();
  }

  Work build(const Request& request, const Platform& platform, Result& result) const override {
    if (std::ssize(specs_) * platform.ranks() > max_steps_times_ranks)
      request.fail("steps",
                   fmt::format("steps times ranks may be at most {}; use fewer of either", max_steps_times_ranks));
    Work work = ProgramWriter(specs_, mesh_, request, platform).write(result);
    for (const std::string& warning : program_warnings(request, specs_, work.schedule)) result.warn(warning);
    if (std::ranges::any_of(specs_, [](const StepSpec& spec) { return spec.flops > 0; }))
      warn_if_computing_is_free(result, platform);
    std::set<Library> libraries;
    for (const GroupCall& call : work.schedule.program.calls) libraries.insert(call.library);
    for (const Library library : libraries) result.warn(module_of(library).caveat(platform));
    return work;
  }

 private:
  std::optional<int> repeat_;
  Mesh mesh_;
  std::vector<StepSpec> specs_;
};

}  // namespace

std::unique_ptr<Workload> new_program_workload() { return std::make_unique<ProgramWorkload>(); }

}  // namespace collsim

#include "run/simulate.hpp"

#include "check/check.hpp"
#include "check/layout.hpp"
#include "platform/foreign.hpp"
#include "run/measures.hpp"
#include "run/steps.hpp"
#include "run/uncertainty.hpp"
#include "schedule/limits.hpp"
#include "schedule/program.hpp"
#include "workloads/collective.hpp"

namespace collsim {
namespace {

Result labels_of(const Request& request) {
  return {.platform = request.platform ? request.platform->name : "",
          .nodes = request.job.nodes,
          .ranks = request.job.ranks,
          .library = request.effective_library(),
          .collective = request.collective,
          .algorithm = request.algorithm.empty() ? std::nullopt : std::optional(request.algorithm),
          .settings = request.settings,
          .swept = request.swept};
}

std::shared_ptr<const Platform> grow_platform(const Request& request) {
  const JobSize& job = request.job;
  try {
    return with_remedy("use fewer ranks", [&] {
      constexpr double least_bytes_per_rank = 250;
      require_memory(least_bytes_per_rank * job.ranks.value_or(job.nodes.value_or(1)));
      return std::make_shared<const Platform>(*request.platform, job, static_cast<uint64_t>(request.seed));
    });
  } catch (const JobDoesNotFit& error) {
    request.fail(job.ranks_per_node              ? "ranks_per_node"
                 : request.written.find("ranks") ? "ranks"
                                                 : "nodes",
                 error.what());
  }
}

// The result gets each field as soon as it is known, so that it has them if a later stage fails.
void prepare(const Request& request, const RunOptions& options, Run& run, Result& result) {
  request.validate();
  if (!run.platform) run.platform = grow_platform(request);
  const Platform& platform = *run.platform;
  result.nodes = platform.nodes();
  result.ranks = platform.ranks();
  run.conditions = {options.trace ? 1 : request.effective_iterations(), request.arrivals(platform.ranks()),
                    options.detail || options.trace};
  run.timing = request.effective_timing();
  if (run.work && run.work->plan) result.set_plan(*run.work->plan);
  if (run.work) return;

  Work work = workload_of(request).build(request, platform, result);
  if (options.trace && std::ranges::any_of(work.schedule.program.steps, &ProgramStep::repeat))
    work.schedule = with_remedy("use a smaller repeat, since each one is followed here",
                                [&] { return without_loops(work.schedule); });
  run.work = std::make_shared<const Work>(std::move(work));
  for (const std::string& warning : foreign_warnings(platform.spec(), platform.machine())) result.warn(warning);
}

void run_composite(const Request& request, const RunOptions& options, const Run& run, Result& result) {
  using enum CompositeWork::Figures;
  result.verified = options.check && prove(*run.work);
  if (!options.replay) return;
  const auto wanted = options.trace ? timeline : options.detail ? detail : options.time_only ? time : usual;
  run.work->composite->replay(request, *run.platform, wanted, result);
  apply_calibration(result, run.platform->spec());
}

void check_and_replay(const Request& request, const RunOptions& options, Run& run, Result& result) {
  if (run.work->composite) return run_composite(request, options, run, result);
  const Schedule& schedule = run.work->schedule;
  if (options.detail) require_detail_fits(schedule);
  const bool verified = options.check && prove(*run.work);
  if (const auto fault = layout_fault(schedule.call)) throw CheckError(*fault);
  result.verified = verified;
  if (!options.replay) return;

  if (std::ranges::any_of(schedule.traits, [](const Traits& traits) { return traits.flops > Flops(); }))
    warn_if_computing_is_free(result, *run.platform);
  run.costs = costs_of(schedule, *run.platform);
  Replay replayed =
      replay(schedule, *run.platform, run.costs, run.conditions, request.engine, simgrid_budget / request.sweep_points);
  run.timeline = std::move(replayed.timeline);
  const Observation seen = run.seen();
  result.iterations = run.conditions.iterations;
  result.timing = run.timing;
  result.engine = replayed.engine;
  result.time = time_per_iteration(seen, run.timing);
  workload_of(request).measure(result, run.timeline);
  if (!options.time_only) {
    add_measures(result, seen);
    workload_of(request).add_figures(result, schedule, *run.platform);
    if (schedule.is_program() && workload_of(request).lists_steps()) add_step_figures(result, seen);
    if (options.detail) add_detail(result, seen);
  }
  apply_calibration(result, run.platform->spec());
}

void run_stages(const Request& request, const RunOptions& options, Result& result) {
  const ScheduleUseScope scope({options.check, options.detail ? "--detail" : options.report ? "--report" : ""});
  const auto run = std::make_shared<Run>(Run{options.reuse ? *options.reuse : Prepared()});
  prepare(request, options, *run, result);
  with_remedy(run->work->remedy, [&] { check_and_replay(request, options, *run, result); });
  if (options.keep || options.trace) result.run = run;
}

Result ended(Result result, Status status, const std::string& cause) {
  result.status = status;
  result.cause = cause;
  result.time.reset();
  return result;
}

}  // namespace

Result simulate(const Request& request, const RunOptions& options) {
  Result result = labels_of(request);
  try {
    run_stages(request, options, result);
    return result;
  } catch (const NotApplicable& error) {
    return ended(std::move(result), Status::skipped, error.what());
  } catch (const OutOfMemory& error) {
    return ended(std::move(result), Status::failed, error.what());
  } catch (const InputError& error) {
    return ended(std::move(result), Status::unusable, error.what());
  } catch (const CheckError& error) {
    return ended(std::move(result), Status::wrong, error.what());
  } catch (const std::bad_alloc&) {
    return ended(std::move(result), Status::failed, "out of memory; use a smaller job, or a computer with more");
  } catch (const std::exception& error) {
    return ended(std::move(result), Status::failed, error.what());
  }
}

Prepared prepare(const Request& request) {
  Run run;
  Result unused;
  prepare(request, {}, run, unused);
  return {run.platform, run.work};
}

bool prove(const Work& work) {
  if (work.composite) {
    work.composite->prove();
    return true;
  }
  try {
    check(work.schedule);
  } catch (const CheckError& error) {
    throw CheckError((work.source.empty() ? "" : work.source + ": ") + error.what());
  }
  return states_its_purpose(work.schedule);
}

Result failed_result(const Request& request, const std::string& cause) {
  return ended(labels_of(request), Status::failed, cause);
}

}  // namespace collsim

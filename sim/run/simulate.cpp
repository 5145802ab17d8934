#include "run/simulate.hpp"

#include <nlohmann/json.hpp>

#include "check/layout.hpp"
#include "platform/foreign.hpp"
#include "schedule/limits.hpp"

namespace collsim {
namespace {

// Every result has these fields, in this order; those still unknown are null.
Json labels_of(const Point& point) {
  Json swept = Json::object();
  for (const auto& [key, value] : point.swept) swept[key] = value;
  const JobSize& job = point.scenario.job;
  return {{"platform", point.platform->name},
          {"nodes", job.nodes ? Json(*job.nodes) : Json()},
          {"ranks", job.ranks ? Json(*job.ranks) : Json()},
          {"library", name_of(point.library)},
          {"collective", point.scenario.collective ? Json(name_of(*point.scenario.collective)) : Json()},
          {"algorithm", point.algorithm_name.empty() ? Json() : Json(point.algorithm_name)},
          {"selected", nullptr},
          {"settings", Json::object()},
          {"swept", swept}};
}

Platform grow_platform(const Point& point) {
  const Scenario& scenario = point.scenario;
  try {
    return with_remedy("use fewer ranks", [&] {
      constexpr double least_bytes_per_rank = 250;
      const int ranks = scenario.job.ranks.value_or(scenario.job.nodes.value_or(1));
      require_memory(least_bytes_per_rank * ranks);
      return Platform(*point.platform, scenario.job, static_cast<uint64_t>(scenario.seed));
    });
  } catch (const JobDoesNotFit& error) {
    scenario.fail(scenario.job.ranks_per_node      ? "ranks_per_node"
                  : scenario.written.find("ranks") ? "ranks"
                                                   : "nodes",
                  error.what());
  }
}

// The result gets each field as soon as it is known, so that it has them if a later stage fails.
Prepared prepare(const Point& point, Json& result) {
  const Scenario& scenario = point.scenario;
  add_settings(result, point.settings);
  Platform platform = grow_platform(point);
  result["nodes"] = platform.nodes();
  result["ranks"] = platform.ranks();
  Conditions conditions{point.library, scenario.effective_iterations(), scenario.arrivals(platform.ranks())};
  Work work = point.workload(point, platform, result);
  for (const std::string& warning : foreign_warnings(platform.spec(), platform.machine())) add_warning(result, warning);
  if (!scenario.schedule) add_warning(result, module_of(point.library).caveat(platform));
  return {std::move(platform), std::move(conditions), std::move(work)};
}

void check_and_replay(const Point& point, Prepared& prepared, const RunOptions& options, Json& result) {
  auto& [platform, conditions, work] = prepared;
  if (options.detail) require_detail_fits(work.schedule);
  const bool verified = options.check && work.prove(work.schedule);
  if (const auto fault = layout_fault(work.schedule.call)) throw CheckError(*fault);
  result["verified"] = verified;
  if (!options.replay) return;

  if (std::ranges::any_of(work.schedule.traits, [](const Traits& traits) { return traits.flops > Flops(); }))
    warn_if_computing_is_free(result, platform);
  conditions.time_operations = options.detail || work.add_figures;
  const Replay replayed = replay(work.schedule, platform, conditions, point.scenario.engine);
  const Observation seen{work.schedule, platform, conditions, replayed.timeline, point.scenario.effective_timing()};
  result["iterations"] = conditions.iterations;
  result["timing"] = name_of(seen.timing);
  result["engine"] = name_of(replayed.engine);
  add_measures(result, seen);
  if (work.add_figures) work.add_figures(result, seen);
  if (options.detail) add_detail(result, seen);
}

void run(const Point& point, const RunOptions& options, Json& result) {
  const ScheduleUseScope scope({options.check, options.detail ? "--detail" : options.report ? "--report" : ""});
  Prepared prepared = prepare(point, result);
  with_remedy(prepared.work.remedy, [&] { check_and_replay(point, prepared, options, result); });
}

void add_error(Json& result, Status verdict, const std::string& cause) {
  result["error"] = cause;
  result["error_kind"] = name_of(verdict);
}

}  // namespace

Prepared prepare(const Point& point) {
  Json unused;
  return prepare(point, unused);
}

Json run_point(const Point& point, const RunOptions& options) {
  Json result = labels_of(point);
  try {
    run(point, options, result);
  } catch (const NotApplicable& error) {
    result["skipped"] = error.what();
  } catch (const OutOfMemory& error) {
    add_error(result, Status::failed, error.what());
  } catch (const InputError& error) {
    add_error(result, Status::unusable, error.what());
  } catch (const CheckError& error) {
    add_error(result, Status::wrong, error.what());
  } catch (const std::bad_alloc&) {
    add_error(result, Status::failed, "out of memory; use a smaller job, or a computer with more");
  } catch (const std::exception& error) {
    add_error(result, Status::failed, error.what());
  }
  return result;
}

Json failed_result(const Point& point, const std::string& cause) {
  Json result = labels_of(point);
  add_error(result, Status::failed, cause);
  return result;
}

Status verdict_of(const Json& result) {
  if (result.contains("skipped")) return Status::skipped;
  return as::choice<Status>("error_kind").parse(Value::scalar(result.value("error_kind", "done")));
}

}  // namespace collsim

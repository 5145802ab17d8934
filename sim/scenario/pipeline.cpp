#include "scenario/pipeline.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "algorithms/plan.hpp"
#include "analysis/result.hpp"
#include "check/check.hpp"
#include "check/layout.hpp"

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
          {"collective", name_of(*point.scenario.collective)},
          {"algorithm", point.algorithm_name},
          {"selected", nullptr},
          {"settings", Json::object()},
          {"swept", swept}};
}

void add_settings(Json& result, const Settings& settings) {
  Json& object = result["settings"] = Json::object();
  for (const auto& entry : settings) std::visit([&](const auto& value) { object[entry.first] = value; }, entry.second);
}

void add_sizes(Json& result, const Call& call) {
  result["size_bytes"] = call.size().value();
  result["count"] = call.count;
  result["send_buffer_bytes"] = (call.element * call.input_count(call.root)).value();
  result["recv_buffer_bytes"] = (call.element * call.output_count(call.root)).value();
}

Platform grow_platform(const Point& point) {
  const Scenario& scenario = point.scenario;
  try {
    return {*point.platform, scenario.job, static_cast<uint64_t>(scenario.seed)};
  } catch (const JobDoesNotFit& error) {
    scenario.fail(scenario.job.ranks_per_node ? "ranks_per_node"
                  : scenario.job.ranks        ? "ranks"
                                              : "nodes",
                  error.what());
  }
}

Plan plan_for(const Point& point, const Platform& platform, const Call& call) {
  try {
    if (!point.algorithm)
      throw NotApplicable(fmt::format("{} has no algorithm '{}'", name_of(call.collective), point.algorithm_name));
    return make_plan(*point.algorithm,
                     {call, point.library, platform.machine(), platform.spec().software, point.settings});
  } catch (const NotApplicable&) {
    if (const auto fault = layout_fault(call)) throw CheckError(*fault);  // no algorithm could mend that
    throw;
  }
}

void run(const Point& point, const RunOptions& options, Json& result) {
  const Scenario& scenario = point.scenario;
  add_settings(result, point.settings);
  const Platform platform = grow_platform(point);
  result["nodes"] = platform.nodes();
  result["ranks"] = platform.ranks();
  const Call call = scenario.call(platform.ranks());
  add_sizes(result, call);
  const Conditions conditions{point.library, scenario.effective_iterations(), scenario.arrivals(call.ranks),
                              options.detail};

  const Plan plan = plan_for(point, platform, call);
  result["selected"] = plan.algorithm->name;
  add_settings(result, plan.problem.settings);
  if (!plan.rule.empty()) result["rule"] = plan.rule;
  const Schedule schedule = plan.schedule();

  if (options.check) check(schedule);
  if (const auto fault = layout_fault(call)) throw CheckError(*fault);
  result["verified"] = options.check;
  if (!options.replay) return;

  const Replay replayed = replay(schedule, platform, conditions, scenario.engine);
  const Observation seen{schedule, platform, conditions, replayed.timeline, scenario.effective_timing()};
  result["iterations"] = conditions.iterations;
  result["timing"] = name_of(seen.timing);
  result["engine"] = name_of(replayed.engine);
  add_measures(result, seen);
  if (options.detail) add_detail(result, seen);
}

void add_error(Json& result, Verdict verdict, const std::string& cause) {
  result["error"] = cause;
  result["error_kind"] = name_of(verdict);
}

}  // namespace

Json run_point(const Point& point, const RunOptions& options) {
  Json result = labels_of(point);
  try {
    run(point, options, result);
  } catch (const NotApplicable& error) {
    result["skipped"] = error.what();
  } catch (const InputError& error) {
    add_error(result, Verdict::unusable, error.what());
  } catch (const CheckError& error) {
    add_error(result, Verdict::wrong, error.what());
  } catch (const std::bad_alloc&) {
    add_error(result, Verdict::failed, "out of memory; use fewer ranks");
  } catch (const std::exception& error) {
    add_error(result, Verdict::failed, error.what());
  }
  return result;
}

Json failed_result(const Point& point, const std::string& cause) {
  Json result = labels_of(point);
  add_error(result, Verdict::failed, cause);
  return result;
}

Verdict verdict_of(const Json& result) {
  if (result.contains("skipped")) return Verdict::skipped;
  return as::choice<Verdict>("error_kind").parse(Value::scalar(result.value("error_kind", "done")));
}

}  // namespace collsim

#include "scenario/workload.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "check/layout.hpp"
#include "scenario/algorithm_names.hpp"
#include "scenario/points.hpp"

namespace collsim {
namespace {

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

}  // namespace

Work algorithm_work(const Point& point, const Platform& platform, Json& result) {
  const Call call = point.scenario.call(platform.ranks());
  add_sizes(result, call);
  Plan plan = plan_for(point, platform, call);
  add_plan(result, plan);
  if (const Algorithm* own = librarys_own(point.algorithm_name, call.collective, point.library))
    result["warning"] = fmt::format("'{}' is MPI's algorithm, run here at {}'s costs; that library's own is '{}'",
                                    point.algorithm_name, name_of(point.library), own->name);
  else if (call.count == 0 && point.scenario.size > Bytes())
    result["warning"] = "a size that leaves no whole element for each block is run as 0 B";
  return {plan.schedule(), std::move(plan)};
}

void add_settings(Json& result, const Settings& settings) {
  Json& object = result["settings"] = Json::object();
  for (const auto& entry : settings) std::visit([&](const auto& value) { object[entry.first] = value; }, entry.second);
}

void add_plan(Json& result, const Plan& plan) {
  result["selected"] = plan.algorithm->name;
  add_settings(result, plan.problem.settings);
  if (!plan.rule.empty()) result["rule"] = plan.rule;
}

void add_sizes(Json& result, const Call& call) {
  const bool has_size = !call.product && (call.collective != Collective::custom || call.count > 0);
  const auto known = [&](int64_t amount) { return has_size ? Json(amount) : Json(); };
  result["size_bytes"] = known(call.size().value());
  result["count"] = known(call.count);
  result["send_buffer_bytes"] = known((call.element * call.input_count(call.root)).value());
  result["recv_buffer_bytes"] = known((call.element * call.output_count(call.root)).value());
}

}  // namespace collsim

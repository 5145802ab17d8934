#include "workloads/workload.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "check/layout.hpp"
#include "libraries/library.hpp"
#include "sweep/points.hpp"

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
  add_warning(result, doubt_about(call, point.scenario, point.algorithm_name, point.library));
  Work work{plan.schedule()};
  work.remedy = plan.how_to_shrink();
  work.plan = std::move(plan);
  const auto computes = [](const Operation& op) { return op.action == Action::compute; };
  if (call.product && std::ranges::none_of(work.schedule.operations, computes))
    add_warning(result, "no two tiles that are not zero meet, so nothing is computed; raise summa.density");
  return work;
}

void add_warning(Json& result, const std::string& warning) {
  const std::string earlier = result.contains("warning") ? result["warning"] : "";
  if (earlier.find(warning) == earlier.npos) result["warning"] = earlier.empty() ? warning : earlier + "\n" + warning;
}

void warn_if_computing_is_free(Json& result, const Platform& platform) {
  if (platform.spec().device.compute_rate == DeviceSpec().compute_rate)
    add_warning(result, fmt::format("computing takes 0 s, since {} has no compute_rate; give one, as in "
                                    "platform.compute_rate=2TFLOP/s",
                                    platform.spec().name));
}

std::string doubt_about(const Call& call, const Scenario& keys, const std::string& algorithm, Library library) {
  if (const Algorithm* own = librarys_own(algorithm, call.collective, library))
    return fmt::format("'{}' is MPI's algorithm, run here at {}'s costs; that library's own is '{}'", algorithm,
                       name_of(library), own->name);
  if (call.count == 0 && keys.size > Bytes()) return "a size that leaves no whole element for each block is run as 0 B";
  return "";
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
  result["size_bytes"] = known(nominal_size(call).value());
  result["count"] = known(call.count);
  result["send_buffer_bytes"] = known((call.element * call.input_count(call.root)).value());
  result["recv_buffer_bytes"] =
      known((call.element * std::max(call.output_count(call.root), call.output_count(call.ranks - 1))).value());
}

}  // namespace collsim

#include "workloads/collective.hpp"

#include <fmt/core.h>

#include "algorithms/carrier.hpp"
#include "check/layout.hpp"

namespace collsim {
namespace {

class CollectiveWorkload : public Workload {
 public:
  const char* key() const override { return "collective"; }
  bool takes_algorithm() const override { return true; }
  void declare(Keys& /*keys*/) override {}
  void complete(Request& /*request*/, FileCache& /*files*/) override {}

  Work build(const Request& request, const Platform& platform, Result& result) const override {
    return work_by_algorithm(request.call(platform.ranks()), request, platform, result);
  }
};

// A scenario's reader has done this, but a program may set anything.
Settings checked_settings(const Settings& given, const Algorithm& algorithm) {
  Settings settings;
  for (const auto& [name, setting] : given) {
    const Parameter* parameter = algorithm.parameter(name);
    if (!parameter) throw InputError(unknown_parameter(name, algorithm));
    Value value = Value::scalar(to_string(setting));
    value.key = name;
    settings[parameter->name] = parameter->type.parse(value);
  }
  return settings;
}

Plan plan_for(const Call& call, const Request& request, const Platform& platform) {
  try {
    const Algorithm* algorithm = request.named_algorithm();
    if (!algorithm)
      throw NotApplicable(fmt::format("{} has no algorithm '{}'", name_of(call.collective), request.algorithm));
    const bool was_read = request.written.is_map();
    return make_plan(*algorithm, {call, request.effective_library(), platform.machine(), platform.spec().software,
                                  was_read ? request.settings : checked_settings(request.settings, *algorithm)});
  } catch (const NotApplicable&) {
    if (const auto fault = layout_fault(call)) throw CheckError(*fault);  // no algorithm could mend that
    throw;
  }
}

}  // namespace

const Workload& collective_workload() {
  static const CollectiveWorkload workload;
  return workload;
}

Work work_by_algorithm(const Call& call, const Request& request, const Platform& platform, Result& result) {
  result.set_sizes(call);
  const Plan plan = plan_for(call, request, platform);
  result.set_plan(plan);
  result.warn(warning_about(call, request));
  Work work{plan.schedule(), plan, "", plan.how_to_shrink()};
  if (plan.algorithm->searches) result.thread_blocks = thread_blocks_of(work.schedule);
  result.warn(module_of(plan.problem.library).caveat(platform));
  return work;
}

std::string warning_about(const Call& call, const Request& request) {
  const Library library = request.effective_library();
  if (const Algorithm* own = librarys_own(request.algorithm, call.collective, library))
    return fmt::format("'{}' is MPI's algorithm, run here at {}'s costs; that library's own is '{}'", request.algorithm,
                       name_of(library), own->name);
  if (call.count == 0 && request.size > Bytes() && call.definition().has_size())
    return "a size that leaves no whole element for each block is run as 0 B";
  return "";
}

void warn_if_computing_is_free(Result& result, const Platform& platform) {
  if (platform.spec().device.compute_rate == DeviceSpec().compute_rate)
    result.warn(
        fmt::format("computing takes 0 s, since {} has no compute_rate; give one, as in platform.compute_rate=2TFLOP/s",
                    platform.spec().name));
}

}  // namespace collsim

#include "tuning/reasons.hpp"

#include <fmt/core.h>

#include <cmath>

#include "platform/software.hpp"
#include "tuning/problem.hpp"
#include "workloads/file_cache.hpp"

namespace collsim {
namespace {

constexpr double least_step = 1.02;

std::string what_runs(const Result& result) {
  const std::string protocol =
      result.settings.contains("protocol") ? to_string(result.settings.at("protocol")) : "auto";
  return result.selected.value_or(result.algorithm.value_or("")) + (protocol == "auto" ? "" : " " + protocol);
}

std::string subject_of(const Request& point, const Result& result) {
  return point.named_algorithm() && point.named_algorithm()->select ? "the library's own " + what_runs(result)
                                                                    : what_runs(result);
}

// The limit, if the step moves with it: the larger size is then timed again with the limit raised by as much.
std::optional<Bytes> eager_limit_passed(Request point, SizeRange crossing, Seconds time) {
  const std::optional<Bytes> limit =
      module_of(point.effective_library()).software(*point.platform->software).eager_limit;
  if (!limit || !point.written.find("platform")) return std::nullopt;
  const Bytes raised =
      *limit + *limit * ceil_div((crossing.to - crossing.from).value() * 100, crossing.from.value()) / 100;
  Value platform = point.given("platform");
  SoftwareStack declared;
  Keys keys;
  declared.declare(keys);
  for (const Keys::Key& key : keys.all())
    if (key.path.ends_with(".eager_limit")) platform.set(key.path, Value::scalar(exact_text(raised), platform.where));
  point.platform = std::make_shared<PlatformSpec>(load_platform_spec(platform));
  const double change = TimeCache({point}).time(0, crossing.to) / time;
  return std::abs(std::log(change)) > std::log(least_step) ? limit : std::nullopt;
}

std::string step_of(TimeCache& times, size_t point, SizeRange crossing) {
  const Request& request = times.point(point);
  const Result* before = times.result(point, crossing.from);
  const Result* after = times.result(point, crossing.to);
  if (!before && !after) return "";
  if (!before || !after)
    return fmt::format("{} does not apply to {} sizes", subject_of(request, before ? *before : *after),
                       before ? "larger" : "smaller");
  if (what_runs(*before) != what_runs(*after))
    return fmt::format("{} gives way to {}", subject_of(request, *before), what_runs(*after));
  const double growth = *after->time / *before->time;
  const double more_data = static_cast<double>(crossing.to.value()) / static_cast<double>(crossing.from.value());
  if (!(growth < 1 / least_step || growth > more_data * least_step)) return "";
  const std::string change = fmt::format("{} by {:.0f} %", growth > 1 ? "rises" : "falls", 100 * std::abs(growth - 1));
  const std::string effect = "and its time " + change;
  for (const auto& [name, value] : after->settings)
    if (before->settings.contains(name) && before->settings.at(name) != value)
      return fmt::format("{} changes its {} from {} to {}, {}", subject_of(request, *after), name,
                         to_string(before->settings.at(name)), to_string(value), effect);
  if (const std::optional<Bytes> limit = eager_limit_passed(request, crossing, *after->time))
    return fmt::format("the messages of {} pass the eager limit of {}, {}", subject_of(request, *after),
                       to_string(*limit), effect);
  return fmt::format("the time of {} {} in one step", subject_of(request, *after), change);
}

}  // namespace

std::string reason_for_threshold(TimeCache& times, size_t below, size_t above, SizeRange crossing) {
  for (const size_t point : {below, above})
    if (std::string step = step_of(times, point, crossing); !step.empty()) return step;
  const Result* lower = times.result(below, crossing.from);
  const Result* upper = times.result(above, crossing.to);
  if (!lower || !upper || times.point(above).named_algorithm() == nullptr ||
      times.point(above).named_algorithm()->select)
    return "";
  return owner_of(times.point(below))
      .why_it_gives_way({lower->selected.value_or(""), lower->settings},
                        {upper->selected.value_or(""), upper->settings});
}

}  // namespace collsim

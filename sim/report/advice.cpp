#include "report/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "run/lower_bound.hpp"
#include "run/observation.hpp"
#include "run/simulate.hpp"
#include "schedule/limits.hpp"

namespace collsim {
namespace {

constexpr double far_from_bound = 1.2;
constexpr double clear_gain = 1.05;
// An algorithm with more would keep the user waiting for seconds.
constexpr size_t most_operations_tried = 300'000;
constexpr const char* torus_algorithm = "bucket";

class Adviser {
 public:
  Adviser(const Request& point, const Result& result) : point_(point), asked_(*result.time) {
    point_.library = result.library;
    point_.settings = {};
    point_.engine = EngineKind::fast;
    // The caller fixes these, whichever algorithm runs.
    for (const std::string& name : module_of(result.library).tuning_hints().caller_parameters)
      if (point.settings.contains(name)) kept_settings_[name] = point.settings.at(name);
  }

  std::optional<Advice> run() {
    const Platform& platform = *platform_.platform;
    const std::optional<LowerBound> bound = lower_bound(point_.call(platform.ranks()), platform, *point_.library);
    if (!bound || bound->bytes == Bytes()) return std::nullopt;
    const bool is_loose = bound->latency > bound->time() / 10;
    const bool suits_torus = !platform.machine().torus.empty() && find_algorithm(*point_.collective, torus_algorithm);
    if (asked_ < bound->time() * far_from_bound || (is_loose && !suits_torus)) return std::nullopt;

    advice_ = {*point_.library, bound->time()};
    try_algorithms();
    say_best_of_library();
    say_better();
    if (suits_torus) say_torus();
    if (!untried_.empty()) say(fmt::format("Too large to try here: {}.", join(untried_, ", ")));
    return advice_;
  }

 private:
  std::optional<Seconds> time_of(const Algorithm& algorithm) {
    Request request = point_;
    request.algorithm = algorithm.name;
    for (const auto& [name, value] : kept_settings_)
      if (algorithm.parameter(name)) request.settings[name] = value;
    try {
      const ScheduleUseScope limit({.most_operations = most_operations_tried});
      Result unused;
      const Prepared prepared{platform_.platform, std::make_shared<const Work>(workload_of(request).build(
                                                      request, *platform_.platform, unused))};
      return simulate(request, {.check = false, .time_only = true, .reuse = &prepared}).time;
    } catch (const NotApplicable&) {
      return std::nullopt;
    } catch (const InputError&) {
      untried_.push_back(algorithm.name);
      return std::nullopt;
    }
  }

  void try_algorithms() {
    for (const Algorithm& algorithm : registry()) {
      const bool is_own = algorithm.belongs_to(advice_.library);
      if (algorithm.collective != point_.collective || !(is_own || algorithm.is_listed_alone || algorithm.searches))
        continue;
      if (algorithm.is_draft) continue;
      const std::optional<Seconds> time = time_of(algorithm);
      if (algorithm.name == torus_algorithm) on_torus_ = time;
      std::optional<Advice::Trial>& best = is_own ? advice_.best_of_library : advice_.better;
      if (time && (!best || *time < best->time)) best = {algorithm.name, *time};
    }
    if (advice_.better && advice_.best_of_library && advice_.better->time * clear_gain > advice_.best_of_library->time)
      advice_.better.reset();
  }

  void say(const std::string& sentence) { advice_.text += (advice_.text.empty() ? "" : " ") + sentence; }

  std::string against_bound(Seconds time) const {
    return fmt::format("{}, {:.2f} times the lower bound", to_string(time), time / advice_.lower_bound);
  }

  void say_best_of_library() {
    const std::optional<Advice::Trial>& best = advice_.best_of_library;
    if (!best) return;
    const bool is_far = best->time >= advice_.lower_bound * far_from_bound;
    say(fmt::format("The best of {}{} is {}{}: {}.", name_of(advice_.library),
                    untried_.empty() ? "" : " that was tried", is_far ? "far from the bound. It is " : "",
                    best->algorithm, against_bound(best->time)));
  }

  void say_better() {
    if (!advice_.better) return say("No algorithm outside the library is clearly faster.");
    say(fmt::format("At the same costs, algorithm={} would take {}. No library has it, so this gain is the model's.",
                    advice_.better->algorithm, against_bound(advice_.better->time)));
  }

  void say_torus() {
    if (advice_.better && advice_.better->algorithm == torus_algorithm) return;
    say(fmt::format("On a torus, algorithm={} uses all axes and both directions; {}.", torus_algorithm,
                    on_torus_                                           ? "here it takes " + against_bound(*on_torus_)
                    : std::ranges::count(untried_, torus_algorithm) > 0 ? "run it to see what it gains"
                                                                        : "it needs ranks that fill a box"));
  }

  Request point_;
  const Seconds asked_;
  Settings kept_settings_;
  const Prepared platform_{std::make_shared<const Platform>(*point_.platform, point_.job, point_.seed)};
  Advice advice_;
  std::optional<Seconds> on_torus_;
  std::vector<std::string> untried_;
};

Json trial_json(const std::optional<Advice::Trial>& trial) {
  return trial ? Json{{"algorithm", trial->algorithm}, {"time_s", trial->time.value()}} : Json();
}

}  // namespace

std::optional<Advice> advice_on(const JobGroup& job, const std::vector<Request>& points,
                                const std::vector<Result>& results) {
  std::optional<size_t> fastest;
  for (const size_t point : job.points)
    if (results[point].time && !points[point].workload && (!fastest || results[point].time < results[*fastest].time))
      fastest = point;
  if (!fastest) return std::nullopt;
  // The bound supposes that all ranks start together, so a late rank would be blamed on the algorithm.
  if (const auto& arrival = points[*fastest].arrival; arrival.late_rank || arrival.jitter > Seconds())
    return std::nullopt;
  const auto has_an_alternative = [&](const Algorithm& algorithm) {
    return algorithm.collective == points[*fastest].collective && algorithm.is_listed_alone && !algorithm.is_draft;
  };
  if (std::ranges::none_of(registry(), has_an_alternative)) return std::nullopt;
  return Adviser(points[*fastest], results[*fastest]).run();
}

Json to_json(const Advice& advice) {
  return {{"library", name_of(advice.library)},
          {"lower_bound_s", advice.lower_bound.value()},
          {"best_of_library", trial_json(advice.best_of_library)},
          {"better", trial_json(advice.better)},
          {"text", advice.text}};
}

}  // namespace collsim

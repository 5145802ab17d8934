#pragma once

#include <functional>

#include "algorithms/plan.hpp"
#include "check/check.hpp"
#include "run/measures.hpp"

namespace collsim {

struct Point;
struct Scenario;

/// What a point has to run, whichever way its scenario describes that.
struct Work {
  Schedule schedule;
  std::optional<Plan> plan;  ///< if one algorithm made the schedule
  /// Throws CheckError if the work is wrong. False if it could prove no more than that nothing deadlocks.
  std::function<bool(const Schedule&)> prove = [](const Schedule& whole) {
    check(whole);
    return whole.call.collective != Collective::custom;
  };
  /// Optional: adds figures of its own to a result. The replay then times every operation.
  std::function<void(Json&, const Observation&)> add_figures;
  /// What to tell the user if it is too large.
  std::string remedy = "use a schedule with fewer operations";
};

/// Makes a point's work for its platform, and records in the result what it settles on the way.
/// Throws InputError, NotApplicable or CheckError.
using Workload = std::function<Work(const Point&, const Platform&, Json& result)>;

/// The workload of a point that names a collective and an algorithm.
Work algorithm_work(const Point& point, const Platform& platform, Json& result);

/// Adds a line to `warning`, unless that is empty or there already.
void add_warning(Json& result, const std::string& warning);
/// For work that is counted in flops.
void warn_if_computing_is_free(Json& result, const Platform& platform);
/// What is doubtful about running this call, which the keys describe, by the algorithm of that name; or nothing.
std::string doubt_about(const Call& call, const Scenario& keys, const std::string& algorithm, Library library);

/// Sets `settings`.
void add_settings(Json& result, const Settings& settings);
/// Sets `selected`, `settings` and `rule`.
void add_plan(Json& result, const Plan& plan);
/// Sets the size, the count and the sizes of the buffers; to null where the call has none.
void add_sizes(Json& result, const Call& call);

}  // namespace collsim

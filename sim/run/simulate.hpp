#pragma once

#include "core/json.hpp"
#include "sweep/points.hpp"

namespace collsim {

struct RunOptions {
  bool check = true;
  bool replay = true;
  bool detail = false;
  bool report = false;  ///< one will be drawn, which takes more memory; it changes no result
};

/// How a point ended.
enum class Status { done, skipped, unusable, wrong, failed };
constexpr auto names_of(Status /*tag*/) { return std::array{"done", "skipped", "unusable", "wrong", "failed"}; }

/// A point that is ready to be checked and replayed.
struct Prepared {
  Platform platform;
  Conditions conditions;
  Work work;
};

/// The first half of the pipeline: grows the platform and builds the schedule.
/// Throws InputError, NotApplicable or CheckError.
Prepared prepare(const Point& point);

/// Takes one point through the pipeline: platform, schedule, check, replay, analysis. It does not throw: a point that
/// does not finish gives the fields known by then, and `skipped`, or `error` and `error_kind`.
Json run_point(const Point& point, const RunOptions& options);

/// The result of a point that something outside the pipeline ended.
Json failed_result(const Point& point, const std::string& cause);

Status verdict_of(const Json& result);

}  // namespace collsim

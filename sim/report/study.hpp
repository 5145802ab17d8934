#pragma once

#include "analysis/critical_path.hpp"
#include "scenario/pipeline.hpp"

namespace collsim {

/// One call of a point, replayed with every operation timed: what explanations, pictures and traces are made from.
struct Study {
  /// The point must have given a result.
  explicit Study(const Point& point);

  Observation seen() const { return {run.work.schedule, run.platform, run.conditions, timeline, timing}; }
  /// The length of the critical path.
  Seconds time() const { return path.empty() ? Seconds() : path.back().end; }

  Prepared run;
  Timing timing;
  Timeline timeline;
  std::vector<Stretch> path;
};

/// The points of a sweep that answer one question, each with another algorithm.
struct Lineup {
  std::vector<size_t> points;
  std::vector<std::string> names;  ///< of their algorithms, with what tells them apart
};

std::vector<Lineup> lineups_of(const std::vector<Point>& points);

/// Whether a swept key tells the rivals of a lineup apart.
bool names_a_rival(std::string_view key);

/// "ring, protocol ll"
std::string with_settings(std::string algorithm, const Json& settings);

}  // namespace collsim

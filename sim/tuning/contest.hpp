#pragma once

#include "scenario/points.hpp"

namespace collsim {

/// The candidates for one collective on one job, over a range of sizes. It gives one table of thresholds.
struct Contest {
  std::vector<Point> candidates;
  Point standard;  ///< the library's selector; its algorithm is null if the library has none for the collective
  Swept swept;     ///< without the algorithm's keys
  Bytes smallest;
  Bytes largest;
};

/// The same call, left to the library.
Point selector_for(Point point);

/// Reads a scenario whose `size` is the range to cover, and whose `algorithm` names the candidates. With
/// `export_to`, they are limited to what that library's rules can name. Throws InputError.
std::vector<Contest> read_contests(ScenarioSource source, std::optional<Library> export_to = std::nullopt);

}  // namespace collsim

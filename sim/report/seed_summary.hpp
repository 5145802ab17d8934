#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/formats.hpp"
#include "workloads/result.hpp"

namespace collsim {

struct Spread {
  double mean = 0;
  std::optional<double> deviation;  ///< the sample's standard deviation, which takes two values
  double least = 0;
  double most = 0;
};

/// The points of a sweep that differ only in their `seed`.
struct SeedSummary {
  Result sample;  ///< the first that has a time, or else the first; `seed` is not among its swept keys
  int seeds = 0;  ///< that gave a time
  int without_time = 0;
  std::optional<Spread> time;  ///< in seconds
  /// Seed by seed, its time over that of the job's algorithm with the least mean. Unset if the job has no other.
  std::optional<Spread> over_best;
};

/// Throws InputError unless `seed` is among the keys.
void require_swept_seed(const Swept& swept);

/// In the order of first appearance. Throws that InputError too.
std::vector<SeedSummary> summarize_seeds(const std::vector<Result>& results);

std::string render(const std::vector<SeedSummary>& summaries, Format format);

}  // namespace collsim

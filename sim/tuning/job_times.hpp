#pragma once

#include "tuning/thresholds.hpp"

namespace collsim {

/// What is known of one job's candidates, by simulation or by measurement.
struct JobTimes {
  Curves curves;
  std::function<Seconds(Bytes)> by_default;  ///< `never` where it is not known
  /// The least that the default's time over the candidate's may really be. Nothing where they are the same algorithm.
  std::function<std::optional<double>(size_t candidate, Bytes size)> least_speedup;
  /// At which to judge the sizes from one to another; ascending, and never empty.
  std::function<std::vector<Bytes>(Bytes first, Bytes last)> sizes_within;
  SizeRange overridable;       ///< where a rule may take the choice from the library
  std::vector<size_t> shared;  ///< the places of the candidates that all jobs of the table have, in one order
  bool is_measured = false;    ///< its times are then known at `sizes_within`, and interpolated elsewhere

  /// Of all its candidates, shared or not.
  Seconds best(Bytes size) const;
};

/// The jobs that must share one table, seen as one. A candidate is counted by its place in `shared`.
class CommonTimes {
 public:
  explicit CommonTimes(std::vector<JobTimes> jobs);

  const std::vector<JobTimes>& jobs() const { return jobs_; }
  Bytes grain() const { return grain_; }
  /// What the choice minimises: one job's time, or the most by which any of several is slower than its best.
  Curves costs() const;
  /// The same for the library's own choice; `never` if that is not known.
  Seconds cost_by_default(Bytes size) const;

  /// The default's time over the candidate's, on the job where that is least; 0 where no rule may apply.
  double speedup(size_t candidate, Bytes size) const;
  /// The same for what it may really be. Nothing if every job's default is that candidate.
  std::optional<double> least_speedup(size_t candidate, Bytes size) const;

  /// Those of any job.
  std::vector<Bytes> sizes_within(Bytes first, Bytes last) const;

 private:
  Seconds cost_of(const std::function<Seconds(const JobTimes&)>& time, Bytes size) const;

  std::vector<JobTimes> jobs_;
  Bytes grain_;
};

}  // namespace collsim

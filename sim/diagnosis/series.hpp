#pragma once

#include <map>

#include "calibration/measurement.hpp"

namespace collsim {

using TimeBySize = std::map<Bytes, Seconds>;

/// One run of a benchmark, and what it is held against.
struct TimedRun {
  std::map<Bytes, const Measurement*> rows;  ///< by the size of the call
  TimeBySize times;
  TimeBySize by_model;  ///< empty without a platform
  TimeBySize by_peers;  ///< of the healthy runs of the same test; empty if no other run made it

  /// The row of the largest size, which stands for the run.
  const Measurement& last() const { return *rows.rbegin()->second; }
  /// "allreduce on 16 ranks"
  std::string title() const;
};

/// In the order read. The rows must outlive them.
std::vector<TimedRun> timed_runs(const std::vector<Measurement>& rows);

/// The numbers of the runs that made the same call on jobs of the same shape, for each such test.
std::vector<std::vector<size_t>> runs_by_test(const std::vector<TimedRun>& runs);

/// The few largest of these sizes, which show the bandwidth.
std::vector<Bytes> large_sizes(const TimeBySize& times);
/// The few smallest, which show the latency; none if they are not far below the largest.
std::vector<Bytes> small_sizes(const TimeBySize& times);

/// The lower median of `times` over `reference`, at those of the sizes that both have, so that spikes do not count.
std::optional<double> slowdown_at(const std::vector<Bytes>& sizes, const TimeBySize& times,
                                  const TimeBySize& reference);

}  // namespace collsim

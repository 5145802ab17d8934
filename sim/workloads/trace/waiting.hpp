#pragma once

#include <optional>
#include <vector>

#include "workloads/trace/job.hpp"

namespace collsim::trace {

/// A rank's time in a call: first waiting for the last of the others, and then the transfer.
struct CallInterval {
  Seconds begin;
  Seconds end;

  Seconds length() const { return end - begin; }
};

/// A call's intervals on one clock. Where all ranks need each other's data they leave together, and are moved so that
/// they do; that needs no common clock.
class CallIntervals {
 public:
  CallIntervals(Collective collective, std::vector<CallInterval> intervals, bool share_a_clock = true);

  /// The position of the one that began last.
  size_t last() const { return last_; }
  /// From then until all have ended.
  Seconds transfer() const;
  /// How long the others waited for it, on average.
  Seconds mean_wait() const;

 private:
  std::vector<CallInterval> intervals_;
  size_t last_ = 0;
};

/// By the call's parts; nothing if they have no durations.
std::optional<CallIntervals> recorded_intervals(const Job& job, const MatchedCall& call);

/// Sets the ranks' starts on one clock, and what the recording tells of each call's transfer.
void separate_waiting(Job& job);

}  // namespace collsim::trace

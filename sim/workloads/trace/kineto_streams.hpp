#pragma once

#include <compare>
#include <map>
#include <unordered_map>
#include <vector>

#include "workloads/trace/kineto_events.hpp"
#include "workloads/trace/rank_trace.hpp"

namespace collsim::trace {

/// A place in the host's order. Correlations rise from call to call, and so tell apart those of one microsecond.
struct HostOrder {
  Nanoseconds time{};
  int64_t correlation = 0;

  static HostOrder of(const HostCall& call) { return {call.begin, call.correlation}; }
  friend auto operator<=>(const HostOrder&, const HostOrder&) = default;
};

/// A GPU event in its stream.
struct QueuedEvent {
  const GpuEvent* event = nullptr;
  const HostCall* launch = nullptr;  ///< null if the file lacks it
  HostOrder order;                   ///< of its launch; it never falls along a stream
  bool precedes_recording = false;   ///< its launch does
  Instant end;                       ///< empty until it is in the graph
};

/// A stream's events, in the order in which they ran.
struct GpuStream {
  std::vector<QueuedEvent> events;
  size_t added = 0;  ///< to the graph; the searches see only those

  /// Both give null if there is none.
  const QueuedEvent* last_launched_before(HostOrder order) const;
  const QueuedEvent* last_ended_by(Nanoseconds time) const;
};

using CallsByCorrelation = std::unordered_map<int64_t, const HostCall*>;

std::map<StreamId, GpuStream> streams_of(const std::vector<GpuEvent>& events, const CallsByCorrelation& calls);

}  // namespace collsim::trace

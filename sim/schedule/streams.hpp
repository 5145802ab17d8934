#pragma once

#include "schedule/schedule.hpp"

namespace collsim {

// A stream stores a pipeline in a number of operations that does not grow with its length. It has three forms.
//
// A chain or a tree: an operation with more `messages` than `channels` stands for that many slices in a row. If it
// sends after another such operation has started, and writes after that one has delivered, then it follows that one
// slice by slice.
//
// A ring: one `circulate` operation starts it, and each hop has one operation for all that it sums, one for all that it
// shares, or both. A hop's offsets say where the ring's part of the vector starts, and its count is all that it
// carries.
//
// An exchange: each of its operations is an ordinary send, but all take the longest latency of any. So ranks that
// differ only in how far away their peers are stay in step.

inline bool has_streams(const Schedule& schedule) { return !schedule.streams.empty(); }

inline bool is_ring_hop(const Schedule& schedule, const Operation& op) {
  const int stream = schedule.traits_of(op).stream;
  return stream != no_stream && schedule.streams[stream].is_ring() && op.action != Action::circulate;
}

/// Whether it stands for several slices of a chain or a tree.
inline bool has_many_slices(const Schedule& schedule, const Traits& traits) {
  return traits.stream != no_stream && traits.messages > traits.channels &&
         !schedule.streams[traits.stream].is_exchange;
}

inline bool is_in_exchange(const Schedule& schedule, const Operation& op) {
  const int stream = schedule.traits_of(op).stream;
  return stream != no_stream && schedule.streams[stream].is_exchange;
}

/// Whether any stream is a chain or a tree.
inline bool has_pipelines(const Schedule& schedule) {
  return std::ranges::any_of(schedule.streams, [](const Stream& one) { return !one.is_ring() && !one.is_exchange; });
}

/// The operations of a ring's stream. Hop i leaves position i.
struct RingStream {
  const Stream* stream = nullptr;
  ScheduledOp flow;
  std::vector<ScheduledOp> summing;
  std::vector<ScheduledOp> sharing;

  int size() const { return static_cast<int>(first_hops().size()); }
  const std::vector<ScheduledOp>& first_hops() const { return summing.empty() ? sharing : summing; }
  const std::vector<ScheduledOp>& last_hops() const { return sharing.empty() ? summing : sharing; }
  /// Where the ring's part of the vector starts at that position, as it is read and as it is written.
  Span source(int position) const { return first_hops()[position].source()[{0, stream->width}]; }
  Span target(int position) const { return last_hops()[wrap(position - 1, size())].target()[{0, stream->width}]; }
};

/// In the order of their flows. Throws CheckError unless the hops of each form one cycle, and carry what its steps do.
std::vector<RingStream> rings_of(const Schedule& schedule);

/// For each operation that follows another slice by slice, the wait that holds for each slice: delivery before sending.
std::vector<Dependency> slice_dependencies(const Schedule& schedule);

/// One call without streams, that moves the same data: one chunk at a time round each ring, and whole down the others.
Schedule without_streams(const Schedule& schedule);

}  // namespace collsim

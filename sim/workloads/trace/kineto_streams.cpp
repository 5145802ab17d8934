#include "workloads/trace/kineto_streams.hpp"

#include <algorithm>
#include <span>
#include <tuple>

namespace collsim::trace {
namespace {

template <class Predicate>
const QueuedEvent* last_added_that(const GpuStream& stream, Predicate holds) {
  const std::span added = std::span(stream.events).first(stream.added);
  const auto next = std::partition_point(added.begin(), added.end(), holds);
  return next == added.begin() ? nullptr : &*(next - 1);
}

}  // namespace

const QueuedEvent* GpuStream::last_launched_before(HostOrder order) const {
  return last_added_that(*this, [&](const QueuedEvent& queued) { return queued.order < order; });
}

// Ends need not rise, since a kernel may overlap the one before it; starts do.
const QueuedEvent* GpuStream::last_ended_by(Nanoseconds time) const {
  const QueuedEvent* last =
      last_added_that(*this, [&](const QueuedEvent& queued) { return queued.event->begin <= time; });
  if (last && last->event->end > time) last = last == events.data() ? nullptr : last - 1;
  return last && last->event->end <= time ? last : nullptr;
}

std::map<StreamId, GpuStream> streams_of(const std::vector<GpuEvent>& events, const CallsByCorrelation& calls) {
  std::map<StreamId, GpuStream> streams;
  for (const GpuEvent& event : events) {
    const auto known = event.correlation ? calls.find(*event.correlation) : calls.end();
    const HostCall* launch = known == calls.end() ? nullptr : known->second;
    streams[event.stream].events.push_back({&event, launch, launch ? HostOrder::of(*launch) : HostOrder{event.begin}});
  }
  for (auto& entry : streams) {
    std::vector<QueuedEvent>& queue = entry.second.events;
    std::ranges::stable_sort(
        queue, {}, [](const QueuedEvent& one) { return std::tuple(one.event->begin, one.order, one.event->end); });
    for (size_t i = queue.size() - 1; i > 0; --i) queue[i - 1].order = std::min(queue[i - 1].order, queue[i].order);
    for (size_t i = 0; i < queue.size() && !queue[i].launch && !calls.empty(); ++i) queue[i].precedes_recording = true;
  }
  return streams;
}

}  // namespace collsim::trace

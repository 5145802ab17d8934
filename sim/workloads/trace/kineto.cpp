#include "workloads/trace/kineto.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "workloads/trace/kineto_collectives.hpp"
#include "workloads/trace/kineto_streams.hpp"

namespace collsim::trace {
namespace {

constexpr size_t most_streams = 1024;
// A GPU starts an event within this of what it waited for.
constexpr Nanoseconds reaction_time = std::chrono::microseconds(20);

// What something waited for, and when that came about in the recording.
struct Cause {
  Instant instant;
  Nanoseconds recorded;
};

class Causes {
 public:
  void add(Cause cause) { all_.push_back(std::move(cause)); }
  void add(const QueuedEvent* queued) {
    if (queued) add({queued->end, queued->event->end});
  }
  // A guess that the recording contradicts is dropped.
  void add_if_ended_by(const QueuedEvent* queued, Nanoseconds time) {
    if (queued && queued->event->end <= time) add(queued);
  }

  bool empty() const { return all_.empty(); }
  Nanoseconds latest() const { return std::ranges::max_element(all_, {}, &Cause::recorded)->recorded; }

  // What happened at `recorded` keeps its lag behind the last of them, and its overlap with any that came later.
  Instant effect_at(Nanoseconds recorded) const {
    const Nanoseconds lag = std::max(Nanoseconds(), recorded - latest());
    Instant instant;
    for (const Cause& cause : all_)
      instant.wait_for(cause.instant, in_seconds(std::min(lag, recorded - cause.recorded)));
    return instant;
  }

 private:
  std::vector<Cause> all_;
};

// Goes through a rank's recording in the host's order, and finds what each GPU event and each blocking call waited
// for. The host's threads count as one, since the backward pass is launched while the main thread waits.
class KinetoGraph {
 public:
  KinetoGraph(KinetoEvents& events, RankTrace& trace) : events_(events), trace_(trace), labels_(events, trace) {}

  void build() {
    find_steps();
    for (const HostCall& call : events_.calls) calls_.emplace(call.correlation, &call);
    calls_.erase(-1);
    std::erase_if(events_.gpu_events, [&](const GpuEvent& event) { return event.end < origin_; });
    streams_ = streams_of(events_.gpu_events, calls_);
    if (streams_.size() > most_streams) fail(fmt::format("it has more than {} streams", most_streams));

    for (const Turn& turn : turns()) {
      if (turn.stream)
        add_next_event(*turn.stream);
      else if (!turn.call)
        enter_step();
      else if (turn.call->kind == HostCall::Kind::stream_wait)
        add_stream_wait(*turn.call);
      else
        add_blocking_call(*turn.call);
    }
    end_step();
    std::erase_if(trace_.steps, [](const RecordedStep& step) { return step.end.lags.empty(); });
    if (trace_.steps.empty()) fail("no GPU work was launched in any ProfilerStep");
    if (streams_without_group_.size() > 1)
      trace_.warnings.emplace_back(
          "the trace does not record process groups, so every collective is taken to be on all ranks. That is "
          "doubtful, since they run on several streams; newer releases of PyTorch record the groups");
    else if (!streams_without_group_.empty())
      trace_.warnings.emplace_back(
          "the trace does not record process groups, so every collective is taken to be on all ranks");
  }

 private:
  // A stream's next event, a host call, or else the entry into the next step.
  struct Turn {
    HostOrder order;
    GpuStream* stream = nullptr;
    const HostCall* call = nullptr;
  };

  [[noreturn]] void fail(const std::string& cause) const { throw InputError({trace_.file}, cause); }

  void find_steps() {
    if (events_.gpu_events.empty()) fail("the trace has no GPU events; record it with ProfilerActivity.CUDA");
    StepRange whole{0, events_.first_operator, Nanoseconds::min()};
    for (const HostCall& call : events_.calls)
      whole = {0, std::min(whole.begin, call.begin), std::max(whole.end, call.end)};
    for (const GpuEvent& event : events_.gpu_events)
      whole = {0, std::min(whole.begin, event.begin), std::max(whole.end, event.end)};
    marks_steps_ = !events_.steps.empty();
    if (!marks_steps_) events_.steps.push_back(whole);
    std::ranges::stable_sort(events_.steps, {}, &StepRange::begin);
    std::set<int64_t> numbers;
    std::erase_if(events_.steps, [&](const StepRange& step) { return !numbers.insert(step.number).second; });
    origin_ = events_.steps[0].begin;
    if (in_seconds(std::max(whole.end, events_.steps.back().end) - origin_) > longest_recording)
      fail("its events span more than a day; the times must be in microseconds");
    host_ = {Instant::end_of(0), origin_};
    trace_.origin =
        (static_cast<long double>(events_.base_time.count()) + static_cast<long double>(origin_.count())) / 1e9L;
  }

  // At one moment a call returns first, then a step begins, and then the next call.
  std::vector<Turn> turns() {
    const auto just_before = [](Nanoseconds time) { return time - Nanoseconds(1); };
    std::vector<Turn> all;
    std::set<uint64_t> launchers;  // a thread that only watches holds up nothing
    std::set<const HostRange*> of_collectives;
    for (auto& entry : streams_)
      for (const QueuedEvent& queued : entry.second.events) {
        all.push_back({queued.order, &entry.second});
        if (!queued.launch) continue;
        launchers.insert(queued.launch->thread);
        if (queued.event->communication)
          for (const HostRange* range : labels_.around(*queued.launch)) of_collectives.insert(range);
      }
    for (const HostCall& call : events_.calls) {
      if (call.kind == HostCall::Kind::other || !launchers.contains(call.thread) || call.end < origin_) continue;
      if (call.kind != HostCall::Kind::stream_wait)
        all.push_back({{std::max(call.begin, just_before(call.end)), call.correlation}, nullptr, &call});
      else if (record_call_of(call) || std::ranges::none_of(labels_.around(call), [&](const HostRange* range) {
                 return of_collectives.contains(range);
               }))
        all.push_back({HostOrder::of(call), nullptr, &call});
    }
    std::erase_if(all, [&](const Turn& turn) { return turn.order.time > events_.steps.back().end; });
    for (const StepRange& step : events_.steps)
      all.push_back({{just_before(step.begin), std::numeric_limits<int64_t>::max()}});
    std::ranges::stable_sort(all, {}, &Turn::order);
    return all;
  }

  // The host keeps its recorded gaps since it was last blocked.
  Cause host_at(Nanoseconds time) const {
    Cause cause{{}, std::max(time, host_.recorded)};
    cause.instant.wait_for(host_.instant, in_seconds(cause.recorded - host_.recorded));
    return cause;
  }

  void end_step() {
    for (const auto& entry : std::exchange(last_in_step_, {})) {
      RecordedStep& step = trace_.steps.back();
      step.end.wait_for(entry.second->end);
      step.recorded_end = std::max(step.recorded_end, in_seconds(entry.second->event->end - origin_));
    }
  }

  void enter_step() {
    end_step();
    const StepRange& step = events_.steps[trace_.steps.size()];
    trace_.steps.push_back({.number = step.number,
                            .entry = host_at(step.begin).instant,
                            .recorded_entry = in_seconds(step.begin - origin_)});
  }

  GpuStream* stream_named(StreamId id) {
    const auto known = streams_.find(id);
    return known == streams_.end() ? nullptr : &known->second;
  }

  // The cudaEventRecord that a call waits for, if the file names it.
  const HostCall* record_call_of(const HostCall& call) const {
    const auto sync = events_.syncs.find(call.correlation);
    if (sync == events_.syncs.end()) return nullptr;
    const auto record = calls_.find(sync->second.record.value_or(-1));
    return record == calls_.end() ? nullptr : record->second;
  }

  const QueuedEvent* recorded_target_of(const HostCall& call, const HostCall& record) {
    const GpuStream* stream = stream_named(events_.syncs.at(call.correlation).awaited_stream);
    return stream ? stream->last_launched_before(HostOrder::of(record)) : nullptr;
  }

  // Unless the file names the streams, it is taken to hold back the next computation, for the last event of any stream.
  void add_stream_wait(const HostCall& call) {
    if (const HostCall* record = record_call_of(call)) {
      awaited_by_[stream_named(events_.syncs.at(call.correlation).stream)].push_back(recorded_target_of(call, *record));
      return;
    }
    for (const auto& entry : streams_)
      if (const QueuedEvent* last = entry.second.last_launched_before(HostOrder::of(call)))
        perhaps_awaited_.insert(last);
  }

  Causes causes_of(const QueuedEvent& queued, const GpuStream& stream, Nanoseconds begin) {
    Causes causes;
    if (queued.launch) causes.add(host_at(queued.launch->begin));
    if (stream.added > 0) causes.add(&stream.events[stream.added - 1]);
    if (causes.empty()) causes.add({Instant::end_of(0), origin_});
    const std::vector<const QueuedEvent*> named = std::exchange(awaited_by_[&stream], {});
    for (const QueuedEvent* awaited : named) causes.add(awaited);
    if (!queued.event->communication) {
      for (const QueuedEvent* awaited : std::exchange(perhaps_awaited_, {})) causes.add_if_ended_by(awaited, begin);
    } else if (named.empty()) {
      // PyTorch starts a collective after the work that was launched before it.
      for (const auto& entry : last_computations_) causes.add_if_ended_by(entry.second, begin);
    }
    // A late start just after another event has ended shows a wait that the calls do not.
    if (begin - causes.latest() > reaction_time)
      if (const QueuedEvent* last = last_ended_by(begin); last && begin - last->event->end <= reaction_time)
        causes.add(last);
    return causes;
  }

  const QueuedEvent* last_ended_by(Nanoseconds time) const {
    const QueuedEvent* last = nullptr;
    for (const auto& entry : streams_)
      if (const QueuedEvent* own = entry.second.last_ended_by(time);
          own && (!last || own->event->end > last->event->end))
        last = own;
    return last;
  }

  void add_next_event(GpuStream& stream) {
    QueuedEvent& queued = stream.events[stream.added];
    const GpuEvent& event = *queued.event;
    const Nanoseconds begin = std::max(event.begin, origin_);
    const Seconds duration = in_seconds(event.end - begin);
    const Instant ready = causes_of(queued, stream, begin).effect_at(begin);
    RecordedStep* step =
        trace_.steps.empty() || (marks_steps_ && queued.precedes_recording) ? nullptr : &trace_.steps.back();

    std::optional<Communication> communication;
    if (event.communication && step) communication = labels_.describe(*event.communication, queued.launch);
    if (communication) {
      if (communication->role == Communication::Role::member && communication->group == 0)
        streams_without_group_.insert(event.stream);
      communication->step = step->number;
      communication->begin = in_seconds(begin - origin_);
      communication->duration = duration;
      communication->place = fmt::format("correlation {}", event.correlation.value_or(-1));
      if (marks_steps_) communication->place += fmt::format(" in ProfilerStep#{}", step->number);
      queued.end = trace_.add(ready, std::move(*communication));
    } else {
      // One lag for the host, and one for the GPU.
      queued.end.wait_for(trace_.shortened(ready, 2), duration);
      if (event.communication && step) step->undescribed += duration;
    }
    ++stream.added;
    if (!event.communication) last_computation_ = last_computations_[event.stream] = &queued;
    if (queued.launch) by_launch_[queued.launch] = &queued;
    if (!step) return;
    if (const QueuedEvent*& last = last_in_step_[event.stream]; !last || last->event->end <= event.end) last = &queued;
  }

  void add_blocking_call(const HostCall& call) {
    using enum HostCall::Kind;
    Causes causes;
    if (call.kind == copy || call.kind == async_copy) {
      // A copy from pageable memory may return once its data is staged, before it has ended.
      const QueuedEvent* own = by_launch_[&call];
      if (own && (call.kind == copy || own->event->is_pageable_copy) && own->event->begin <= call.end) causes.add(own);
    } else if (call.kind == device_sync) {
      for (const auto& entry : streams_)
        causes.add_if_ended_by(entry.second.last_launched_before(HostOrder::of(call)), call.end);
    } else {
      add_targets_of_sync(call, causes);
    }
    if (causes.empty()) return;
    causes.add(host_at(call.begin));
    const Nanoseconds end = std::max(call.end, host_.recorded);
    host_ = {trace_.shortened(causes.effect_at(end), 1), end};
  }

  void add_targets_of_sync(const HostCall& call, Causes& causes) {
    if (const HostCall* record = record_call_of(call)) return causes.add(recorded_target_of(call, *record));
    const auto sync = events_.syncs.find(call.correlation);
    if (const GpuStream* stream = sync == events_.syncs.end() ? nullptr : stream_named(sync->second.stream)) {
      causes.add(stream->last_launched_before(HostOrder::of(call)));
      for (const QueuedEvent* awaited : awaited_by_[stream]) causes.add(awaited);
      awaited_by_[stream].clear();
      return;
    }
    // If nothing ended meanwhile, it did not block here, but may on a slower network.
    const QueuedEvent* last = last_ended_by(call.end);
    if (last && last->event->end > call.begin) causes.add(last);
    causes.add_if_ended_by(last_computation_, call.end);
    std::erase_if(perhaps_awaited_, [&](const QueuedEvent* awaited) {
      causes.add_if_ended_by(awaited, call.end);
      return awaited->event->end <= call.end;
    });
  }

  KinetoEvents& events_;
  RankTrace& trace_;
  CollectiveLabels labels_;
  CallsByCorrelation calls_;
  std::map<StreamId, GpuStream> streams_;
  bool marks_steps_ = false;
  Nanoseconds origin_{};                                                    ///< the entry into the first step
  Cause host_;                                                              ///< its return from the last blocking call
  std::map<const GpuStream*, std::vector<const QueuedEvent*>> awaited_by_;  ///< by that stream's next event
  std::set<const QueuedEvent*> perhaps_awaited_;                            ///< by the next computation
  std::map<StreamId, const QueuedEvent*> last_computations_;
  std::map<StreamId, const QueuedEvent*> last_in_step_;
  const QueuedEvent* last_computation_ = nullptr;
  std::unordered_map<const HostCall*, const QueuedEvent*> by_launch_;
  std::set<StreamId> streams_without_group_;
};

}  // namespace

std::optional<RankTrace> read_kineto(std::string text, const std::string& path) {
  std::optional<KinetoEvents> events = read_kineto_events(std::move(text), path);
  if (!events) return std::nullopt;
  const int64_t world_size = events->world_size.value_or(most_ranks);
  if (world_size < 1 || world_size > most_ranks)
    throw InputError({path},
                     fmt::format("its world_size is {}; a trace may have 1 to {} ranks", world_size, most_ranks));
  if (const int64_t rank = events->rank.value_or(0); rank < 0 || rank >= world_size)
    throw InputError({path}, fmt::format("its rank is {}, but the ranks are 0 to {}", rank, world_size - 1));
  RankTrace trace{.file = path, .rank = events->rank, .world_size = events->world_size};
  KinetoGraph(*events, trace).build();
  return trace;
}

}  // namespace collsim::trace

#include "workloads/trace/waiting.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

namespace collsim::trace {
namespace {

// The ends of one collective differ by less than this even on one clock.
constexpr Seconds least_clock_offset = microseconds(50);
// Calls whose sizes differ by less take the same time.
constexpr double size_tolerance = 0.02;

bool ranks_leave_together(Collective collective) {
  using enum Collective;
  return collective == allreduce || collective == allgather || collective == reduce_scatter || collective == alltoall ||
         collective == barrier;
}

// A clock's offset is the median by which the rank's calls end later than on ranks whose offsets are known. Ranks
// really enter a step at different times, so the starts of steps would not do.
void align_clocks(Job& job) {
  job.starts.assign(job.traces.size(), {});
  if (!job.traces[0].origin) return;
  std::vector<std::vector<std::pair<const MatchedCall*, Part>>> parts_of(job.traces.size());
  for (const MatchedCall& call : job.calls)
    for (const Part part : call.parts) parts_of[part.trace].emplace_back(&call, part);
  for (size_t trace = 0; trace < job.traces.size(); ++trace)
    job.starts[trace] = Seconds(static_cast<double>(*job.traces[trace].origin - *job.traces[0].origin));

  const auto end_of = [&](Part part) { return job.starts[part.trace] + *job[part].begin + *job[part].duration; };
  std::vector<bool> is_aligned(job.traces.size());
  is_aligned[0] = true;
  for (bool has_progress = true; std::exchange(has_progress, false);)
    for (size_t trace = 0; trace < job.traces.size(); ++trace) {
      if (is_aligned[trace]) continue;
      std::vector<Seconds> differences;
      for (const auto& [call, own] : parts_of[trace])
        if (const auto other =
                std::ranges::find_if(call->parts, [&](Part part) -> bool { return is_aligned[part.trace]; });
            other != call->parts.end() && ranks_leave_together(call->collective))
          differences.push_back(end_of(own) - end_of(*other));
      if (differences.empty()) continue;
      std::ranges::sort(differences);
      const Seconds offset = differences[differences.size() / 2];
      if (std::max(offset, Seconds() - offset) >= least_clock_offset) job.starts[trace] = job.starts[trace] - offset;
      is_aligned[trace] = has_progress = true;
    }
  const Seconds earliest = std::ranges::min(job.starts);
  for (Seconds& start : job.starts) start = start - earliest;
}

// Whatever the recorded ranks spent in a call may have been waiting for a missing one. But its transfer took no longer
// than any call of that kind on that group which was at least as large.
void bound_transfers(Job& job) {
  std::map<std::pair<int, Collective>, std::vector<MatchedCall*>> kinds;
  for (MatchedCall& call : job.calls)
    if (job.lacks_ranks(call) && call.transfer && call.size) kinds[{call.group, call.collective}].push_back(&call);
  for (auto& entry : kinds) {
    std::vector<MatchedCall*>& calls = entry.second;
    std::ranges::sort(calls, std::greater(), &MatchedCall::size);
    const auto bytes = [](const MatchedCall* call) { return static_cast<double>(call->size->value()); };
    Seconds least = *calls[0]->transfer;
    size_t seen = 0;
    for (MatchedCall* call : calls) {
      for (; seen < calls.size() && bytes(calls[seen]) >= bytes(call) * (1 - size_tolerance); ++seen)
        least = std::min(least, *calls[seen]->transfer);
      call->wait_for_missing = *call->transfer - least;
      call->transfer = least;
    }
  }
}

// Unless the recording shows that the sender was still there when the receiver came.
bool is_eager(const Job& job, const MatchedCall& call) {
  if (!call.is_message() || job.lacks_ranks(call)) return false;
  const bool first_sends = job[call.parts[0]].role == Communication::Role::sender;
  const Part sender = call.parts[first_sends ? 0 : 1];
  const Part receiver = call.parts[first_sends ? 1 : 0];
  return !job[sender].begin || job.starts[sender.trace] + *job[sender].begin + *job[sender].duration <=
                                   job.starts[receiver.trace] + *job[receiver].begin;
}

}  // namespace

CallIntervals::CallIntervals(Collective collective, std::vector<CallInterval> intervals, bool share_a_clock)
    : intervals_(std::move(intervals)) {
  if (ranks_leave_together(collective) || !share_a_clock)
    for (CallInterval& interval : intervals_) interval = {Seconds() - interval.length(), Seconds()};
  last_ = std::ranges::max_element(intervals_, {}, &CallInterval::begin) - intervals_.begin();
}

Seconds CallIntervals::transfer() const {
  return std::ranges::max(intervals_, {}, &CallInterval::end).end - intervals_[last_].begin;
}

Seconds CallIntervals::mean_wait() const {
  Seconds total;
  for (const CallInterval& interval : intervals_)
    total += std::min(interval.end, intervals_[last_].begin) - interval.begin;
  return total / static_cast<double>(std::max<size_t>(1, intervals_.size() - 1));
}

std::optional<CallIntervals> recorded_intervals(const Job& job, const MatchedCall& call) {
  if (std::ranges::none_of(call.parts, [&](Part part) { return job[part].duration.has_value(); })) return std::nullopt;
  std::vector<CallInterval> intervals;
  for (const Part part : call.parts) {
    const Seconds begin = job.starts[part.trace] + job[part].begin.value_or(Seconds());
    intervals.push_back({begin, begin + job[part].duration.value_or(Seconds())});
  }
  return CallIntervals(call.collective, std::move(intervals), job.traces[0].origin.has_value());
}

void separate_waiting(Job& job) {
  align_clocks(job);
  for (MatchedCall& call : job.calls) {
    if (const std::optional<CallIntervals> intervals = recorded_intervals(job, call))
      call.transfer = intervals->transfer();
    call.is_eager = is_eager(job, call);
  }
  bound_transfers(job);
}

}  // namespace collsim::trace

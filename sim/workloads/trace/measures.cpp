#include "workloads/trace/measures.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>

#include "core/names.hpp"
#include "workloads/trace/waiting.hpp"

namespace collsim::trace {
namespace {

// `interval_in(trace, step)` gives a rank's entry and its last GPU event.
Seconds mean_span(const Job& job, const std::function<CallInterval(int, const RecordedStep&)>& interval_in) {
  const size_t steps = job.traces[0].steps.size();
  Seconds total;
  for (size_t step = 0; step < steps; ++step) {
    CallInterval span = interval_in(0, job.traces[0].steps[step]);
    for (int trace = 1; trace < std::ssize(job.traces); ++trace) {
      const CallInterval own = interval_in(trace, job.traces[trace].steps[step]);
      span = {std::min(span.begin, own.begin), std::max(span.end, own.end)};
    }
    total += span.length();
  }
  return total / static_cast<double>(steps);
}

// A sum is unknown as soon as one of its terms is.
template <class T>
void add_to(std::optional<T>& sum, std::optional<T> term) {
  sum = sum && term ? std::optional(*sum + *term) : std::nullopt;
}

Seconds waiting_in(Seconds interval, Seconds transfer) {
  constexpr Seconds rounding_error{1e-10};
  return interval - transfer > rounding_error ? interval - transfer : Seconds();
}

class ReplayedJob {
 public:
  ReplayedJob(const Recording& recording, const Timeline& timeline)
      : job_(recording.job), outline_(recording.outline), timeline_(timeline) {}

  Seconds step_time() const {
    return mean_span(job_, [&](int trace, const RecordedStep& step) {
      return CallInterval{time_of(trace, step.entry), time_of(trace, step.end)};
    });
  }

  TraceFigures figures() const {
    TraceFigures all{.format = name_of(job_.format),
                     .recorded_ranks = static_cast<int>(job_.traces.size()),
                     .steps = static_cast<int>(job_.traces[0].steps.size())};
    if (job_.traces[0].origin)
      all.recorded = mean_span(job_, [&](int trace, const RecordedStep& step) {
        return CallInterval{job_.starts[trace] + step.recorded_entry, job_.starts[trace] + step.recorded_end};
      });
    add_totals(all);
    add_calls(all);
    add_straggler(all);
    return all;
  }

 private:
  Seconds time_of(int trace, const Instant& instant) const {
    Seconds latest;
    for (const Lag& lag : instant.lags)
      latest = std::max(
          latest, timeline_.in_step(outline_.step_of_node[trace][lag.node], *job_.traces[trace].rank).left + lag.delay);
    return latest;
  }

  CallInterval simulated_interval(Part part) const {
    const int node = job_[part].node;
    return {time_of(part.trace, job_.traces[part.trace].nodes[node].ready), time_of(part.trace, Instant::end_of(node))};
  }

  Seconds simulated_transfer(const MatchedCall& call) const {
    std::vector<CallInterval> intervals;
    for (const Rank member : job_.groups[call.group]) {
      const StepTimes& times = timeline_.in_step(outline_.step_of_call[&call - job_.calls.data()], member);
      intervals.push_back({times.reached, times.left});
    }
    return CallIntervals(call.collective, std::move(intervals)).transfer();
  }

  // Of the lowest recorded rank.
  void for_each_own_call(const std::function<void(const MatchedCall&, const Communication&)>& visit) const {
    for (const MatchedCall& call : job_.calls)
      if (call.parts[0].trace == 0) visit(call, job_[call.parts[0]]);
  }

  void add_totals(TraceFigures& all) const {
    const double steps = all.steps;
    all.collective_bytes = Bytes();
    all.recorded_transfer = all.recorded_waiting = Seconds();
    for (const RecordedStep& step : job_.traces[0].steps) all.unsimulated += step.undescribed / steps;
    for_each_own_call([&](const MatchedCall& call, const Communication& own) {
      if (!call.is_message()) {
        ++all.collectives;
        add_to(all.collective_bytes, own.size);
      }
      const Seconds simulated = simulated_transfer(call);
      all.simulated_transfer += simulated / steps;
      all.simulated_waiting += waiting_in(simulated_interval(call.parts[0]).length(), simulated) / steps;
      if (!call.size) all.unsimulated += simulated / steps;
      if (!call.transfer) all.recorded_transfer = all.recorded_waiting = std::nullopt;
      if (!all.recorded_transfer) return;
      *all.recorded_transfer += *call.transfer / steps;
      *all.recorded_waiting += waiting_in(own.duration.value_or(Seconds()), *call.transfer) / steps;
    });
    all.collectives = std::llround(static_cast<double>(all.collectives) / steps);
    if (all.collective_bytes) all.collective_bytes = *all.collective_bytes / int64_t{all.steps};
  }

  void add_calls(TraceFigures& all) const {
    std::map<std::tuple<std::string, int, std::optional<Bytes>>, TraceCallFigures> kinds;
    for_each_own_call([&](const MatchedCall& call, const Communication& own) {
      const std::string name = own.role == Communication::Role::receiver ? "receive" : call.name();
      const auto members = static_cast<int>(job_.groups[call.group].size());
      TraceCallFigures& sums = kinds
                                   .try_emplace({name, members, own.size},
                                                TraceCallFigures{name, members, own.size, 0, Seconds(), Seconds()})
                                   .first->second;
      ++sums.calls;
      add_to(sums.recorded_transfer, call.transfer);
      add_to(sums.simulated_transfer, call.size ? std::optional(simulated_transfer(call)) : std::nullopt);
    });
    for (auto& entry : kinds) all.calls.push_back(std::move(entry.second));
    std::ranges::stable_sort(all.calls, std::greater(), [](const TraceCallFigures& sums) {
      return sums.simulated_transfer ? sums.simulated_transfer : sums.recorded_transfer;
    });
    for (TraceCallFigures& kind : all.calls)
      for (std::optional<Seconds>* sum : {&kind.recorded_transfer, &kind.simulated_transfer})
        if (*sum) *sum = **sum / static_cast<double>(kind.calls);
  }

  // By the recording, where it has durations.
  void add_straggler(TraceFigures& all) const {
    constexpr Seconds negligible = microseconds(1);
    std::vector<Seconds> waits(job_.traces.size());
    for (const MatchedCall& call : job_.calls) {
      std::optional<CallIntervals> intervals = recorded_intervals(job_, call);
      if (!intervals) {
        std::vector<CallInterval> simulated;
        simulated.reserve(call.parts.size());
        for (const Part part : call.parts) simulated.push_back(simulated_interval(part));
        intervals.emplace(Collective::custom, std::move(simulated));
      }
      const Part last = call.parts[intervals->last()];
      if (call.is_eager && job_[last].role == Communication::Role::receiver) continue;
      waits[last.trace] += intervals->mean_wait() / static_cast<double>(all.steps);
    }
    const auto longest = std::ranges::max_element(waits);
    if (*longest < negligible) return;
    all.straggler = job_.traces[longest - waits.begin()].rank;
    all.wait_for_straggler = *longest;
  }

  const Job& job_;
  const Outline& outline_;
  const Timeline& timeline_;
};

}  // namespace

Seconds step_time(const Recording& recording, const Timeline& timeline) {
  return ReplayedJob(recording, timeline).step_time();
}

TraceFigures figures_of(const Recording& recording, const Timeline& timeline) {
  return ReplayedJob(recording, timeline).figures();
}

}  // namespace collsim::trace

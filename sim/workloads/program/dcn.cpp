#include "workloads/program/dcn.hpp"

#include <map>

#include "schedule/traffic.hpp"

namespace collsim {
namespace {

using Figures = std::vector<std::optional<DcnFigures>>;

struct Interval {
  Seconds begin;
  Seconds end;
};

std::optional<DcnFigures> busiest_sender(const StepIndex& step, const Observation& seen) {
  const std::vector<Slot>& slots = seen.platform.machine().slots;
  std::map<Rank, Bytes> sent;
  for (Count op = step.operations.begin; op < step.operations.end; ++op)
    for_each_hop(seen.schedule, seen.schedule.operations[op], [&](const Hop& hop) {
      if (slots[hop.from].pod != slots[hop.to].pod) sent[hop.from] += hop.bytes;
    });
  if (sent.empty()) return std::nullopt;
  const auto busiest = std::ranges::max_element(sent, {}, [](const auto& entry) { return entry.second; });
  return DcnFigures{busiest->first, busiest->second};
}

// By step. A rank that waits for several steps first finishes its own work, then takes the transfers as listed.
std::map<int, Interval> recv_dones(Rank rank, const std::vector<StepIndex>& steps, const Figures& crossing,
                                   const Timeline& timeline) {
  const auto start = [&](int step) { return timeline.operations[steps[step].visits[rank]->entry].ready; };
  const auto finish = [&](int step) { return timeline.operations[steps[step].visits[rank]->exit].delivered; };
  std::map<int, Interval> waits;
  const auto wait_for = [&](const std::vector<int>& awaited) {
    Seconds now;
    for (const int step : awaited)
      if (!crossing[step]) now = std::max(now, finish(step));
    for (const int step : awaited) {
      if (!crossing[step]) continue;
      const Interval wait{std::max(now, start(step)), std::max(now, finish(step))};
      if (!waits.contains(step) || wait.begin < waits[step].begin) waits[step] = wait;
      now = wait.end;
    }
  };
  std::vector<int> all;
  for (int step = 0; step < std::ssize(steps); ++step)
    if (const auto& visit = steps[step].visits[rank]) {
      wait_for(visit->after);
      all.push_back(step);
    }
  wait_for(all);
  return waits;
}

// The part of `span` that lies in none of the waits.
Seconds time_outside(Interval span, const std::map<int, Interval>& waits) {
  std::vector<Interval> sorted;
  for (const auto& entry : waits)
    if (entry.second.begin < span.end && entry.second.begin < entry.second.end) sorted.push_back(entry.second);
  std::ranges::sort(sorted, {}, &Interval::begin);
  Seconds free;
  for (const Interval wait : sorted) {
    free += std::max(Seconds(), wait.begin - span.begin);
    span.begin = std::max(span.begin, wait.end);
  }
  return free + std::max(Seconds(), span.end - span.begin);
}

}  // namespace

Figures dcn_figures(const std::vector<StepIndex>& steps, const Observation& seen) {
  Figures figures;
  for (const StepIndex& step : steps) figures.push_back(busiest_sender(step, seen));
  std::map<Rank, std::map<int, Interval>> waits_by_rank;
  for (int step = 0; step < std::ssize(steps); ++step) {
    if (!figures[step]) continue;
    DcnFigures& own = *figures[step];
    std::map<int, Interval>& waits = waits_by_rank[own.rank];
    if (waits.empty()) waits = recv_dones(own.rank, steps, figures, seen.timeline);
    const Seconds sent = seen.timeline.operations[steps[step].visits[own.rank]->entry].ready;
    const Interval wait = waits.at(step);
    own.slack = time_outside({sent, wait.begin}, waits);
    own.stall = wait.end - wait.begin;
    own.observed = wait.end - sent;
  }
  return figures;
}

}  // namespace collsim

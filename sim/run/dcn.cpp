#include "run/dcn.hpp"

#include <map>
#include <set>

#include "schedule/traffic.hpp"

namespace collsim {
namespace {

using Figures = std::vector<std::optional<DcnFigures>>;

struct Interval {
  Seconds begin;
  Seconds end;
};

std::optional<DcnFigures> busiest_sender(const ProgramStep& step, const Observation& seen) {
  if (step.repeat > 0) return std::nullopt;
  const std::vector<Slot>& slots = seen.platform.machine().slots;
  std::map<Rank, Bytes> sent;
  for (const Operation& op : seen.schedule.operations.slice(step.operations))
    for_each_hop(seen.schedule, op, [&](const Hop& hop) {
      if (slots[hop.from].pod != slots[hop.to].pod) sent[hop.from] += hop.bytes / seen.schedule.times(op);
    });
  if (sent.empty()) return std::nullopt;
  const auto busiest = std::ranges::max_element(sent, {}, [](const auto& entry) { return entry.second; });
  return DcnFigures{busiest->first, busiest->second};
}

// In place of a step that the rank is not in, it waits for what that one waits for.
void find_awaited(int step, Rank rank, const Observation& seen, std::set<int>& known, std::vector<int>& found) {
  for (const int earlier : seen.schedule.program.steps[step].after) {
    if (!known.insert(earlier).second) continue;
    if (seen.timeline.in_step(earlier, rank).takes_part())
      found.push_back(earlier);
    else if (!seen.schedule.program.steps[earlier].members_only)
      find_awaited(earlier, rank, seen, known, found);
  }
}

// By step of one loop. A rank that waits for several first finishes its own work, then takes the transfers as listed.
std::map<int, Interval> recv_dones(Rank rank, int loop, const Figures& crossing, const Observation& seen) {
  const auto start = [&](int step) { return seen.timeline.in_step(step, rank).reached; };
  const auto finish = [&](int step) { return seen.timeline.in_step(step, rank).left; };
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
  for (int step = 0; step < std::ssize(crossing); ++step) {
    if (seen.schedule.program.steps[step].loop != loop || !seen.timeline.in_step(step, rank).takes_part()) continue;
    std::set<int> known;
    std::vector<int> awaited;
    find_awaited(step, rank, seen, known, awaited);
    wait_for(awaited);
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

Figures dcn_figures(const Observation& seen) {
  const std::vector<ProgramStep>& steps = seen.schedule.program.steps;
  Figures figures;
  for (const ProgramStep& step : steps) figures.push_back(busiest_sender(step, seen));
  std::map<std::pair<Rank, int>, std::map<int, Interval>> waits_by_rank_and_loop;
  for (int step = 0; step < std::ssize(steps); ++step) {
    if (!figures[step]) continue;
    DcnFigures& own = *figures[step];
    std::map<int, Interval>& waits = waits_by_rank_and_loop[{own.rank, steps[step].loop}];
    if (waits.empty()) waits = recv_dones(own.rank, steps[step].loop, figures, seen);
    const Seconds sent = seen.timeline.in_step(step, own.rank).reached;
    const Interval wait = waits.at(step);
    own.slack = time_outside({sent, wait.begin}, waits);
    own.stall = wait.end - wait.begin;
    own.observed = wait.end - sent;
    if (own.slack > Seconds()) own.required = own.transmitted / own.slack;
  }
  return figures;
}

}  // namespace collsim

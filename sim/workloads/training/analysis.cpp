#include "workloads/training/analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "schedule/limits.hpp"

namespace collsim::training {
namespace {

// Follows what held a computation back, for as long as that is the stage's own business.
void add_wait(const ReplayedStep& step, int stage, TaskId held, Seconds since, TimeSplit& split) {
  Seconds until = step.times[held].begin;
  for (TaskId id = step.times[held].cause; id != no_task && until > since; id = step.times[id].cause) {
    const Task& task = step.graph.tasks[id];
    if (task.kind == Task::Kind::join) continue;
    const bool is_call = task.kind == Task::Kind::call;
    if (task.stage != stage && !(is_call && step.calls[task.call].peer == stage)) break;
    const Seconds from = std::max(since, step.times[id].begin);
    (is_call ? split.exposed[step.calls[task.call].kind] : split.compute) += until - from;
    until = from;
  }
  split.bubble += until - since;
}

// By call, added up over the times that it is made. A transfer is awaited from when the first task that needs it has
// nothing else left to wait for; one that only holds up later transfers, from when those are.
std::vector<DcnFigures> dcn_waits(const ReplayedStep& step) {
  const StepGraph& graph = step.graph;
  std::vector<DcnFigures> sums(step.calls.size());
  if (std::ranges::none_of(step.calls, [](const StageCall& call) { return call.figures.dcn.has_value(); })) return sums;
  const auto crosses = [&](TaskId id) {
    return graph.tasks[id].kind == Task::Kind::call && step.calls[graph.tasks[id].call].figures.dcn;
  };
  std::vector<Seconds> awaits_from(graph.tasks.size());
  for (const auto& [first, second] : graph.edges)
    if (!crosses(first)) awaits_from[second] = std::max(awaits_from[second], step.times[first].end);
  std::vector<TaskId> by_end(graph.tasks.size());
  for (TaskId id = 0; id < std::ssize(by_end); ++id) by_end[step.times[id].place] = id;

  const Successors successors(graph);
  for (auto id = by_end.rbegin(); id != by_end.rend(); ++id) {
    if (!crosses(*id)) continue;
    Seconds& awaited = awaits_from[*id] = step.times[by_end.back()].end;
    for (const TaskId next : successors.of(*id)) awaited = std::min(awaited, awaits_from[next]);
    const TaskTimes& times = step.times[*id];
    DcnFigures& sum = sums[graph.tasks[*id].call];
    sum.slack += std::max(Seconds(), awaited - times.begin);
    sum.stall += std::max(Seconds(), times.end - std::max(awaited, times.begin));
  }
  return sums;
}

void set_waits(DcnFigures& dcn, const DcnFigures& sum, int64_t times) {
  dcn.slack = sum.slack / static_cast<double>(times);
  dcn.stall = sum.stall / static_cast<double>(times);
  dcn.observed = dcn.slack + dcn.stall;
  if (dcn.slack > Seconds()) dcn.required = dcn.transmitted / dcn.slack;
}

// One entry stands for the same call on all stages, with the figures of the stage that it holds up longest.
void merge_stages(StepFigures& entry, StepFigures other) {
  const auto burden = [](const StepFigures& one) {
    return std::tuple(one.dcn.has_value(), one.dcn.value_or(DcnFigures()).stall, one.transfer);
  };
  if (burden(other) > burden(entry)) std::swap(entry, other);
  entry.groups += other.groups;
  entry.messages += other.messages;
  entry.bytes_sent += other.bytes_sent;
}

void add_tier_bytes(const ReplayedStep& step, const Platform& platform, Result& result) {
  const std::vector<std::string>& tiers = platform.network().tiers();
  for (size_t tier = 0; tier < tiers.size(); ++tier) {
    double bytes = 0;
    for (size_t call = 0; call < step.calls.size(); ++call)
      bytes += step.call_times.calls[call].tier_bytes[tier] * static_cast<double>(step.graph.call_counts[call]);
    auto known = std::ranges::find(result.bytes_by_tier, tiers[tier], &std::pair<std::string, Bytes>::first);
    if (known == result.bytes_by_tier.end()) known = result.bytes_by_tier.insert(known, {tiers[tier], Bytes()});
    known->second += Bytes(std::llround(bytes));
  }
}

}  // namespace

Seconds ReplayedStep::end() const { return std::ranges::max(times, {}, &TaskTimes::end).end; }

TimeSplit ReplayedStep::split_of(int stage) const {
  TimeSplit split;
  Seconds reached;
  for (const TaskId id : graph.stages[stage].computations) {
    add_wait(*this, stage, id, reached, split);
    split.compute += times[id].end - times[id].begin;
    if (const TimeSplit* inside = graph.tasks[id].inside) {
      const TimeSplit waits{.exposed = inside->exposed};
      split.add(waits);
      split.compute = std::max(Seconds(), split.compute - waits.total());
    }
    reached = times[id].end;
  }
  split.bubble += end() - reached;
  return split;
}

std::vector<StageActivity> ReplayedStep::activities() const {
  using enum StageActivity::Kind;
  std::vector<StageActivity> all;
  for (int stage = 0; stage < std::ssize(graph.stages); ++stage) {
    const StepGraph::Stage& own = graph.stages[stage];
    const bool has_chunks = std::ranges::any_of(own.passes, [](const auto& one) { return one.pass.chunk > 0; });
    for (const auto& [pass, first, last] : own.passes) {
      const StageActivity::Kind kind = pass.is_backward ? backward : forward;
      const std::string chunk = has_chunks ? fmt::format(", chunk {}", pass.chunk) : "";
      all.push_back({stage, kind, fmt::format("{} {}{}", name_of(kind), pass.microbatch, chunk), pass.microbatch,
                     times[first].end, times[last].end});
    }
    all.push_back({stage, update, "update", {}, times[own.update].begin, times[own.update].end});
  }
  for (size_t id = 0; id < times.size(); ++id) {
    const Task& task = graph.tasks[id];
    if (task.kind != Task::Kind::call || calls[task.call].stream == CallStream::layers) continue;
    const StageCall& call = calls[task.call];
    const std::string name = fmt::format("{}: {} of {}", call.name, name_of(call.collective),
                                         to_string(call.figures.size.value_or(Bytes())));
    all.push_back(
        {task.stage, call.kind == Parallelism::data ? data : pipeline, name, {}, times[id].begin, times[id].end});
  }
  std::ranges::stable_sort(all, {}, &StageActivity::begin);
  return all;
}

void ReplayedStep::add_calls(Result& result, const Platform& platform) const {
  const std::vector<DcnFigures> waits = dcn_waits(*this);
  std::vector<Seconds> stalls(graph.stages.size());
  std::map<std::tuple<Parallelism, std::string, Collective, int, std::optional<Bytes>>, StepFigures> entries;
  double bytes = 0;
  for (size_t id = 0; id < calls.size(); ++id) {
    const StageCall& call = calls[id];
    StepFigures entry = call.figures;
    entry.times = graph.call_counts[id];
    if (entry.times == 0) continue;
    bytes += static_cast<double>(entry.bytes_sent.value()) * static_cast<double>(entry.times);
    if (bytes > 0x1p62) throw TooLarge("the step would move more bytes than can be counted", false);
    entry.time = entry.finish = call_times.calls[id].time;
    entry.transfer = entry.time * static_cast<double>(entry.times);
    result.messages += entry.messages *= entry.times;
    result.bytes_sent += entry.bytes_sent = entry.bytes_sent * entry.times;
    if (entry.dcn) {
      set_waits(*entry.dcn, waits[id], entry.times);
      result.dcn_stall = std::max(result.dcn_stall.value_or(Seconds()), stalls[call.stage] += waits[id].stall);
    }
    const auto [known, is_new] =
        entries.try_emplace({call.kind, call.name, call.collective, call.group_size, entry.size}, entry);
    if (!is_new) merge_stages(known->second, entry);
  }
  for (const auto& entry : entries) result.steps.push_back(entry.second);
  add_tier_bytes(*this, platform, result);
}

}  // namespace collsim::training

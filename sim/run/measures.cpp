#include "run/measures.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "run/links.hpp"
#include "run/load.hpp"
#include "schedule/limits.hpp"
#include "schedule/uneven.hpp"

namespace collsim {
namespace {

constexpr size_t busiest_links_shown = 5;

Imbalance imbalances(const std::vector<Seconds>& finish, const Load& load, double block) {
  return {imbalance(finish), imbalance(load.sent), imbalance(load.received), imbalance(load.reduced), block};
}

// Several tiers may have one name.
std::vector<std::pair<std::string, Bytes>> bytes_by_tier(const Observation& seen) {
  std::vector<std::pair<std::string, Bytes>> tiers;
  for (size_t tier = 0; tier < seen.timeline.tier_bytes.size(); ++tier) {
    const std::string& name = seen.platform.network().tiers()[tier];
    const auto known = std::ranges::find(tiers, name, &std::pair<std::string, Bytes>::first);
    (known == tiers.end() ? tiers.emplace_back(name, Bytes()) : *known).second += seen.timeline.tier_bytes[tier];
  }
  return tiers;
}

// A phase's time is how far it moves the end of the call, so that the phases add up though they overlap.
std::vector<PhaseFigures> phases(const Observation& seen) {
  const Schedule& schedule = seen.schedule;
  std::vector finish(schedule.phases.size(), std::vector<Seconds>(schedule.call.ranks));
  for (const ScheduledOp& op : schedule.operations) {
    std::vector<Seconds>& ends = finish[schedule.traits_of(op).phase];
    ends[op.from] = std::max(ends[op.from], seen.timeline.operations[op.id].released);
    ends[op.to] = std::max(ends[op.to], seen.timeline.operations[op.id].delivered);
  }
  std::vector<PhaseFigures> list;
  Seconds reached;
  for (int phase = 0; phase < std::ssize(finish); ++phase) {
    const Seconds end = std::max(reached, std::ranges::max(finish[phase]));
    const Load load = count_load(schedule, phase);
    if (end == reached && load.messages == 0) continue;
    list.push_back({schedule.phases[phase].name, end - reached, load.messages, load.total_sent,
                    imbalances(finish[phase], load, schedule.phases[phase].block_imbalance)});
    reached = end;
  }
  return list;
}

}  // namespace

Seconds time_per_iteration(const Observation& seen, Timing timing) {
  const std::vector<Seconds>& finish = seen.timeline.finish;
  const int iterations = seen.conditions.iterations;
  if (timing == Timing::max) return std::ranges::max(finish) / iterations;
  if (timing == Timing::root) return finish[seen.schedule.call.root] / iterations;
  return std::accumulate(finish.begin(), finish.end(), Seconds()) / static_cast<double>(finish.size()) / iterations;
}

void add_measures(Result& result, const Observation& seen) {
  const Call& call = seen.schedule.call;
  const Load load = count_load(seen.schedule);
  double block = 1;
  for (const Phase& phase : seen.schedule.phases) block = std::max(block, phase.block_imbalance);

  result.delivery = seen.timeline.delivery / seen.conditions.iterations;
  if (result.time > Seconds() && call.definition().has_size()) {
    result.algbw = nominal_size(call) / *result.time;
    result.busbw = *result.algbw * bus_factor(call.collective, call.ranks);
  }
  result.messages = load.messages;
  result.bytes_sent = load.total_sent;
  result.bytes_by_tier = bytes_by_tier(seen);
  result.imbalance = imbalances(seen.timeline.finish, load, block);
  for (const ResourceId link : busiest_links(seen, busiest_links_shown))
    result.busiest_links.push_back(link_use(seen, link));
}

void require_detail_fits(const Schedule& schedule) {
  constexpr double bytes_per_entry = 550;
  std::vector<std::pair<Rank, Rank>> pairs;
  for (const Operation& op : schedule.operations)
    if (op.from != op.to) pairs.emplace_back(op.from, op.to);
  std::ranges::sort(pairs);
  // NOLINTNEXTLINE(modernize-use-ranges): the fuzzer's clang 14 cannot compile a subrange
  const auto entries = std::unique(pairs.begin(), pairs.end()) - pairs.begin() + schedule.call.ranks;
  with_remedy(fmt::format("leave out --detail, which lists {} ranks and pairs of ranks", entries),
              [&] { require_memory(bytes_per_entry * static_cast<double>(entries)); });
}

void add_detail(Result& result, const Observation& seen) {
  result.phases = phases(seen);
  const Load load = count_load(seen.schedule);
  for (Rank rank = 0; rank < seen.schedule.call.ranks; ++rank)
    result.per_rank.push_back({rank, seen.timeline.finish[rank] / seen.conditions.iterations, load.sent[rank],
                               load.received[rank], load.reduced[rank]});
  for (const auto& [pair, sent] : count_traffic(seen.schedule))
    result.traffic.push_back({pair.first, pair.second, sent.messages, sent.bytes});
}

}  // namespace collsim

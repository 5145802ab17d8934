#include "run/measures.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "run/links.hpp"
#include "run/load.hpp"
#include "run/tiles.hpp"
#include "schedule/limits.hpp"
#include "schedule/uneven.hpp"

namespace collsim {
namespace {

constexpr size_t busiest_links_shown = 5;

Json imbalances(const std::vector<Seconds>& finish, const Load& load, double block) {
  return {{"time", imbalance(finish)},
          {"sent", imbalance(load.sent)},
          {"received", imbalance(load.received)},
          {"reduced", imbalance(load.reduced)},
          {"block", block}};
}

Json bytes_by_tier(const Observation& seen) {
  Json tiers = Json::object();
  for (size_t tier = 0; tier < seen.timeline.tier_bytes.size(); ++tier) {
    const std::string& name = seen.platform.network().tiers()[tier];
    tiers[name] = tiers.value(name, int64_t{0}) + seen.timeline.tier_bytes[tier].value();
  }
  return tiers;
}

// A phase's time is how far it moves the end of the call, so that the phases add up though they overlap.
Json phases(const Observation& seen) {
  const Schedule& schedule = seen.schedule;
  std::vector finish(schedule.phases.size(), std::vector<Seconds>(schedule.call.ranks));
  for (OpId id = 0; id < schedule.operations.size(); ++id) {
    const Operation& op = schedule.operations[id];
    std::vector<Seconds>& ends = finish[schedule.traits_of(op).phase];
    ends[op.from] = std::max(ends[op.from], seen.timeline.operations[id].released);
    ends[op.to] = std::max(ends[op.to], seen.timeline.operations[id].delivered);
  }
  Json list = Json::array();
  Seconds reached;
  for (int phase = 0; phase < std::ssize(finish); ++phase) {
    const Seconds end = std::max(reached, std::ranges::max(finish[phase]));
    const Load load = count_load(schedule, phase);
    if (end == reached && load.messages == 0) continue;
    list.push_back({{"name", schedule.phases[phase].name},
                    {"time_s", (end - reached).value()},
                    {"messages", load.messages},
                    {"bytes_sent", load.total_sent.value()},
                    {"imbalance", imbalances(finish[phase], load, schedule.phases[phase].block_imbalance)}});
    reached = end;
  }
  return list;
}

}  // namespace

void add_measures(Json& result, const Observation& seen) {
  const Call& call = seen.schedule.call;
  const Seconds time = time_per_call(seen.timeline, seen.timing, call.root, seen.conditions.iterations);
  const Load load = count_load(seen.schedule);
  const auto bandwidth = [&](double factor) {
    const bool has_meaning = time > Seconds() && call.definition().has_size();
    return has_meaning ? Json(nominal_size(call) / time * factor / gigabytes_per_second(1)) : Json();
  };
  double block = 1;
  for (const Phase& phase : seen.schedule.phases) block = std::max(block, phase.block_imbalance);

  result["delivery_s"] = (seen.timeline.delivery / seen.conditions.iterations).value();
  result["time_s"] = time.value();
  result["algbw_GBps"] = bandwidth(1);
  result["busbw_GBps"] = bandwidth(bus_factor(call.collective, call.ranks));
  result["messages"] = load.messages;
  result["bytes_sent"] = load.total_sent.value();
  result["bytes_by_tier"] = bytes_by_tier(seen);
  result["imbalance"] = imbalances(seen.timeline.finish, load, block);
  Json& links = result["busiest_links"] = Json::array();
  for (const ResourceId link : busiest_links(seen, busiest_links_shown)) links.push_back(link_fields(seen, link));
  if (call.product) result["summa"] = tile_figures(seen, time);
}

void require_detail_fits(const Schedule& schedule) {
  constexpr double bytes_per_entry = 550;
  std::vector<std::pair<Rank, Rank>> pairs;
  for (const Operation& op : schedule.operations)
    if (op.from != op.to) pairs.emplace_back(op.from, op.to);
  std::ranges::sort(pairs);
  const auto entries = std::ranges::unique(pairs).begin() - pairs.begin() + schedule.call.ranks;
  with_remedy(fmt::format("leave out --detail, which lists {} ranks and pairs of ranks", entries),
              [&] { require_memory(bytes_per_entry * static_cast<double>(entries)); });
}

void add_detail(Json& result, const Observation& seen) {
  result["phases"] = phases(seen);
  const Load load = count_load(seen.schedule);
  Json& per_rank = result["per_rank"] = Json::array();
  for (Rank rank = 0; rank < seen.schedule.call.ranks; ++rank)
    per_rank.push_back({{"rank", rank},
                        {"finish_s", (seen.timeline.finish[rank] / seen.conditions.iterations).value()},
                        {"bytes_sent", load.sent[rank].value()},
                        {"bytes_received", load.received[rank].value()},
                        {"bytes_reduced", load.reduced[rank].value()}});
  Json& traffic = result["traffic"] = Json::array();
  for (const auto& [pair, sent] : count_traffic(seen.schedule))
    traffic.push_back(
        {{"src", pair.first}, {"dst", pair.second}, {"messages", sent.messages}, {"bytes", sent.bytes.value()}});
}

}  // namespace collsim

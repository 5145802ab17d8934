#include "platform/tier_rates.hpp"

#include <numeric>

namespace collsim {
namespace {

// Enough to use every link of a mesh.
constexpr size_t most_partners = 127;

// By link, its load while each of the `ranks` sends at a rate of 1, shared among those that are `shifts` further on.
std::vector<double> loads_of(const Platform& platform, const std::vector<Rank>& ranks, Range shifts) {
  std::vector<double> loads(platform.link_count());
  Route route;
  for (size_t i = 0; i < ranks.size(); ++i)
    for (Count shift = shifts.begin; shift < shifts.end; ++shift) {
      platform.route(ranks[i], ranks[(i + shift) % ranks.size()], any_rail, route);
      for (const ResourceId link : route.resources) loads[link] += 1.0 / static_cast<double>(shifts.size());
    }
  return loads;
}

std::vector<double> peak_loads(const Platform& platform) {
  std::vector<Rank> ranks(platform.ranks());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::sort(ranks, {}, [&](Rank rank) { return platform.device(rank); });
  const std::vector<Slot>& slots = platform.machine().slots;
  const Count on_first_node = std::ranges::count(slots, slots[ranks[0]].node, &Slot::node);
  const Count half = std::min(on_first_node * (platform.nodes() / 2), std::max(on_first_node, std::ssize(ranks) / 2));
  std::vector<double> loads = loads_of(platform, ranks, {half, half > 0 ? half + 1 : half});

  ranks.resize(on_first_node);
  const auto partners = static_cast<Count>(std::min(ranks.size() - 1, most_partners));
  std::ranges::transform(loads, loads_of(platform, ranks, {1, partners + 1}), loads.begin(), std::ranges::max);
  return loads;
}

}  // namespace

std::vector<TierRate> tier_rates(const Platform& platform) {
  const std::vector<double> loads = peak_loads(platform);
  std::map<std::pair<int, LinkKind>, TierRate> tiers;
  for (ResourceId id = 0; id < platform.link_count(); ++id) {
    const Link link = platform.network().link(id);
    if (link.is_dead) continue;
    TierRate& tier = tiers.try_emplace({link.tier, link.kind}, TierRate{link.tier, link.kind}).first->second;
    if (!link.is_pool) {
      tier.slowest = std::min(tier.slowest, link.capacity);
      tier.fastest = std::max(tier.fastest, link.capacity);
    }
    if (loads[id] > 0 && link.capacity / loads[id] < tier.per_rank) {
      tier.per_rank = link.capacity / loads[id];
      tier.busiest = id;
    }
  }
  std::vector<TierRate> rates;
  rates.reserve(tiers.size());
  for (const auto& entry : tiers) rates.push_back(entry.second);
  return rates;
}

}  // namespace collsim

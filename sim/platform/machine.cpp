#include "platform/machine.hpp"

#include <algorithm>
#include <unordered_map>

namespace collsim {

bool joins_all(const std::vector<std::vector<Rate>>& pair_rates) {
  if (pair_rates.empty()) return false;
  std::vector<size_t> reached{0};
  std::vector<bool> is_reached(pair_rates.size());
  is_reached[0] = true;
  for (size_t next = 0; next < reached.size(); ++next)
    for (size_t to = 0; to < pair_rates.size(); ++to) {
      if (is_reached[to] || pair_rates[reached[next]][to] == Rate()) continue;
      is_reached[to] = true;
      reached.push_back(to);
    }
  return reached.size() == pair_rates.size();
}

const NodeOutline& Machine::node_of(Rank rank) const {
  const auto unlike = unlike_nodes.find(slots[rank].node);
  return unlike == unlike_nodes.end() ? node : unlike->second;
}

std::vector<std::vector<Rank>> Machine::groups_by(int Slot::*level) const {
  std::vector<std::vector<Rank>> groups;
  std::unordered_map<int, size_t> group_of;
  for (Rank rank = 0; rank < std::ssize(slots); ++rank) {
    const auto [entry, is_new] = group_of.try_emplace(slots[rank].*level, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(rank);
  }
  return groups;
}

bool Machine::has_equal_nodes() const {
  const std::vector<std::vector<Rank>> groups = groups_by(&Slot::node);
  return std::ranges::all_of(groups, [&](const std::vector<Rank>& ranks) { return ranks.size() == groups[0].size(); });
}

bool Machine::has_consecutive_nodes() const {
  return std::ranges::all_of(groups_by(&Slot::node), [](const std::vector<Rank>& ranks) {
    return ranks.back() - ranks.front() + 1 == std::ssize(ranks);
  });
}

}  // namespace collsim

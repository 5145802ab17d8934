#include "algorithms/hierarchical/levels.hpp"

#include <map>
#include <numeric>

namespace collsim::hierarchy {
namespace {

// In this order, ranks that follow one another in a group are neighbours on the torus, if there is one.
std::vector<Rank> by_position(const Machine& machine) {
  std::vector<Rank> ranks(machine.slots.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, {},
                           [&](Rank rank) { return std::pair(machine.slots[rank].pod, machine.slots[rank].position); });
  return ranks;
}

template <class Key>
Level level_of(const Partition& partition, const std::vector<Rank>& ranks, Key key_of) {
  Level level{partition.name, partition.recipe};
  std::map<std::invoke_result_t<Key, Rank>, size_t> group_of;
  for (const Rank rank : ranks) {
    const auto [entry, is_new] = group_of.try_emplace(key_of(rank), level.groups.size());
    if (is_new) level.groups.emplace_back();
    level.groups[entry->second].push_back(rank);
  }
  return level;
}

}  // namespace

std::optional<Grid> grid_of(const Machine& machine, const Nesting& nesting) {
  const std::vector<Rank> ranks = by_position(machine);
  Grid grid{.slots = std::vector<int>(ranks.size())};
  for (const Partition& partition : nesting) {
    Level level = level_of(partition, ranks, [&](Rank rank) {
      return std::pair(partition.unit_of(machine.slots[rank]), grid.slots[rank]);
    });
    const int width = static_cast<int>(level.groups.front().size());
    for (const std::vector<Rank>& group : level.groups) {
      if (std::ssize(group) != width) return std::nullopt;
      for (int index = 0; index < width; ++index) grid.slots[group[index]] = grid.slots[group[index]] * width + index;
    }
    if (width > 1) grid.levels.push_back(std::move(level));
  }
  return grid;
}

std::vector<Level> leaders_of(const Machine& machine, const Nesting& nesting, Rank root) {
  std::vector<Level> levels;
  std::vector<Rank> leaders = by_position(machine);
  for (const Partition& partition : nesting) {
    Level level = level_of(partition, leaders, [&](Rank rank) { return partition.unit_of(machine.slots[rank]); });
    if (level.groups.size() == leaders.size()) continue;
    // Leaders stand where the root does in its group, which keeps them on one rail, or on one axis.
    size_t place = 0;
    for (const std::vector<Rank>& group : level.groups)
      if (const auto found = std::ranges::find(group, root); found != group.end()) place = found - group.begin();
    leaders.clear();
    for (std::vector<Rank>& group : level.groups) {
      std::rotate(group.begin(), group.begin() + static_cast<ptrdiff_t>(place % group.size()), group.end());
      leaders.push_back(group.front());
    }
    levels.push_back(std::move(level));
  }
  return levels;
}

}  // namespace collsim::hierarchy

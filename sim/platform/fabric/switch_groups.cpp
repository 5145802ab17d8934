#include "platform/fabric/switch_groups.hpp"

#include <boost/pending/disjoint_sets.hpp>
#include <numeric>
#include <set>
#include <utility>

namespace collsim {
namespace {

using Neighbours = std::vector<std::vector<int>>;

Neighbours neighbours_in(int switches, const std::vector<Arc>& arcs) {
  Neighbours neighbours(switches);
  for (const Arc& arc : arcs) neighbours[arc.from].push_back(arc.to);
  return neighbours;
}

// Leaves with the same neighbours have the same paths, so one search serves them all.
std::vector<int> distinct_leaves(Neighbours neighbours, const std::vector<int>& leaves) {
  std::set<std::vector<int>> seen;
  std::vector<int> distinct;
  for (const int leaf : leaves) {
    std::ranges::sort(neighbours[leaf]);
    if (seen.insert(neighbours[leaf]).second) distinct.push_back(leaf);
  }
  return distinct;
}

std::vector<int> groups_above(const Neighbours& neighbours, std::vector<int> level) {
  boost::disjoint_sets_with_storage<> sets(neighbours.size());
  std::vector<int> heights(neighbours.size(), -1);
  for (const int leaf : level) heights[leaf] = 0;
  std::vector<int> one_above(neighbours.size(), -1);  // by group
  for (int height = 1; !level.empty(); ++height)
    for (const int lower : std::exchange(level, {}))
      for (const int upper : neighbours[lower]) {
        if (heights[upper] < 0) heights[level.emplace_back(upper)] = height;
        if (heights[upper] != height) continue;
        const int other = std::exchange(one_above[sets.find_set(lower)], upper);
        if (other >= 0) sets.union_set(other, upper);
      }
  std::vector<int> groups(neighbours.size());
  for (int member = 0; member < std::ssize(groups); ++member) groups[member] = static_cast<int>(sets.find_set(member));
  return groups;
}

}  // namespace

SwitchGroups group_switches(int switches, const std::vector<Arc>& arcs, const std::vector<int>& leaves) {
  SwitchGroups alone{std::vector<int>(switches), arcs};
  std::iota(alone.groups.begin(), alone.groups.end(), 0);
  if (std::ssize(leaves) == switches) return alone;

  const Router by_switch(switches, arcs, Router::Goal::fewest_hops_alone);
  const std::vector<int> targets = distinct_leaves(neighbours_in(switches, arcs), leaves);
  std::vector<bool> is_used(arcs.size() / 2);
  for (const int target : targets)
    for (const ResourceId link : by_switch.links_towards(leaves, target)) is_used[link / 2] = true;
  SwitchGroups grouped{.arcs = arcs};
  std::erase_if(grouped.arcs, [&](const Arc& arc) { return !is_used[arc.link / 2]; });

  grouped.groups = groups_above(neighbours_in(switches, grouped.arcs), leaves);
  for (Arc& arc : grouped.arcs) arc = {grouped.groups[arc.from], grouped.groups[arc.to], arc.link, arc.capacity};
  std::erase_if(grouped.arcs, [](const Arc& arc) { return arc.from == arc.to; });

  const Router by_group(switches, grouped.arcs, Router::Goal::fewest_hops_alone);
  for (const int target : targets)
    for (const int leaf : leaves)
      if (by_group.hops(leaf, target) != by_switch.hops(leaf, target)) return alone;
  return grouped;
}

}  // namespace collsim

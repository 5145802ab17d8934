#include "platform/fabric/switch_groups.hpp"

#include <boost/pending/disjoint_sets.hpp>
#include <numeric>
#include <utility>

#include "platform/fabric/hop_router.hpp"

namespace collsim {
namespace {

std::vector<int> groups_above(const HopRouter& graph, std::vector<int> level) {
  boost::disjoint_sets_with_storage<> sets(graph.vertices());
  std::vector<int> heights(graph.vertices(), -1);
  for (const int leaf : level) heights[leaf] = 0;
  std::vector<int> one_above(graph.vertices(), -1);  // by group
  for (int height = 1; !level.empty(); ++height)
    for (const int lower : std::exchange(level, {}))
      for (const int upper : graph.neighbours(lower)) {
        if (heights[upper] < 0) heights[level.emplace_back(upper)] = height;
        if (heights[upper] != height) continue;
        const int other = std::exchange(one_above[sets.find_set(lower)], upper);
        if (other >= 0) sets.union_set(other, upper);
      }
  std::vector<int> groups(graph.vertices());
  for (int member = 0; member < std::ssize(groups); ++member) groups[member] = static_cast<int>(sets.find_set(member));
  return groups;
}

}  // namespace

SwitchGroups group_switches(int switches, const std::vector<Arc>& arcs, const std::vector<int>& leaves) {
  SwitchGroups alone{std::vector<int>(switches), arcs};
  std::iota(alone.groups.begin(), alone.groups.end(), 0);
  if (std::ssize(leaves) == switches) return alone;

  const HopRouter by_switch(switches, arcs);
  SwitchGroups grouped{groups_above(by_switch, leaves)};
  for (const Arc& arc : arcs)
    if (grouped.groups[arc.from] != grouped.groups[arc.to])
      grouped.arcs.push_back({grouped.groups[arc.from], grouped.groups[arc.to], arc.link, arc.capacity});

  const HopRouter by_group(switches, grouped.arcs);
  for (const int target : by_switch.distinct(leaves)) {
    const std::vector<int>& real = by_switch.hops_to(target);
    const std::vector<int>& pooled = by_group.hops_to(target);
    if (std::ranges::any_of(leaves, [&](int leaf) { return pooled[leaf] != real[leaf]; })) return alone;
  }
  return grouped;
}

}  // namespace collsim

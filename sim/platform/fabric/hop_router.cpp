#include "platform/fabric/hop_router.hpp"

#include <set>

namespace collsim {

HopRouter::HopRouter(int vertices, const std::vector<Arc>& arcs) : arcs_(vertices), neighbours_(vertices) {
  for (const Arc& arc : arcs) {
    arcs_[arc.from].push_back(arc);
    neighbours_[arc.from].push_back(arc.to);
  }
  for (std::vector<int>& around : neighbours_) {
    std::ranges::sort(around);
    around.erase(std::unique(around.begin(), around.end()), around.end());
  }
}

const std::vector<int>& HopRouter::hops_to(int target) const {
  constexpr size_t most_kept = 32 << 20;
  if (const auto known = kept_.find(target); known != kept_.end()) return known->second;
  if (kept_.size() * arcs_.size() > most_kept) kept_.clear();
  std::vector<int>& hops = kept_[target] = std::vector<int>(arcs_.size(), -1);
  hops[target] = 0;
  std::vector<int> queue{target};
  for (size_t next = 0; next < queue.size(); ++next)
    for (const int neighbour : neighbours_[queue[next]])
      if (hops[neighbour] < 0) hops[queue.emplace_back(neighbour)] = hops[queue[next]] + 1;
  return hops;
}

std::vector<ResourceId> HopRouter::links_towards(std::vector<int> sources, int target) const {
  const std::vector<int>& hops = hops_to(target);
  std::vector<bool> is_queued(hops.size());
  for (const int source : sources) is_queued[source] = true;
  std::vector<ResourceId> links;
  for (size_t next = 0; next < sources.size(); ++next)
    for (const Arc& arc : arcs_[sources[next]]) {
      if (hops[arc.to] != hops[arc.from] - 1) continue;
      links.push_back(arc.link);
      if (!is_queued[arc.to]) is_queued[sources.emplace_back(arc.to)] = true;
    }
  return links;
}

void HopRouter::append_path(int from, int to, uint64_t hash, std::vector<ResourceId>& links) const {
  const std::vector<int>& hops = hops_to(to);
  while (from != to) {
    const Arc& step = *std::ranges::max_element(arcs_[from], {}, [&](const Arc& arc) {
      return hops[arc.to] < hops[from] ? std::pair(arc.capacity, mix(hash, arc.link)) : std::pair(Rate(-1), uint64_t{});
    });
    links.push_back(step.link);
    from = step.to;
  }
}

std::vector<int> HopRouter::distinct(const std::vector<int>& vertices) const {
  std::set<std::vector<int>> seen;
  std::vector<int> firsts;
  for (const int vertex : vertices)
    if (seen.insert(neighbours_[vertex]).second) firsts.push_back(vertex);
  return firsts;
}

}  // namespace collsim

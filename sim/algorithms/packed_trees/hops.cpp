#include "algorithms/packed_trees/hops.hpp"

#include <algorithm>
#include <unordered_map>

namespace collsim::packed_trees {
namespace {

void count_ahead(std::vector<TreeHop>& hops, size_t hop) {
  for (const int next : hops[hop].fed) hops[hop].ahead = std::max(hops[hop].ahead, hops[next].ahead + 1);
}

}  // namespace

HopGraph hops_of(const ArcGraph& graph, const TreePacking& packing, Collective collective) {
  HopGraph all;
  std::vector<TreeHop>& hops = all.hops;
  std::unordered_map<int, int> numbers;  // of the connections, by their two ranks
  const auto connection_for = [&](const TreeArc& arc, bool is_sum) {
    const Connection& way = is_sum ? arc.connections.back() : arc.connections.front();
    const auto [entry, is_new] = numbers.try_emplace(way.from * graph.ranks() + way.to, all.connections.size());
    if (is_new) all.connections.push_back(way);
    return entry->second;
  };

  // Sums go up from the leaves, and then blocks go down, so each hop is added after those that feed it.
  for (int tree = 0; tree < std::ssize(packing.trees); ++tree) {
    std::vector<std::vector<int>> arriving(graph.ranks());
    const auto add = [&](int arc, bool is_sum) {
      const int connection = connection_for(graph.arcs[arc], is_sum);
      const std::vector<int>& feeds = arriving[all.connections[connection].from];
      const auto hop = static_cast<int>(hops.size());
      hops.push_back({tree, connection, is_sum, static_cast<int>(feeds.size())});
      for (const int feed : feeds) hops[feed].fed.push_back(hop);
      std::vector<int>& at_target = arriving[all.connections[connection].to];
      if (!is_sum) at_target.clear();
      at_target.push_back(hop);
    };
    const std::vector<int>& arcs = packing.trees[tree];
    if (collective != Collective::allgather)
      std::for_each(arcs.rbegin(), arcs.rend(), [&](int arc) { add(arc, true); });
    if (collective != Collective::reduce_scatter)
      for (const int arc : arcs) add(arc, false);
  }
  for (size_t hop = hops.size(); hop-- > 0;) count_ahead(hops, hop);
  return all;
}

HopGraph half_of(const HopGraph& graph, bool sums, std::vector<int>& numbers) {
  HopGraph half{graph.connections};
  std::vector<int> places(graph.hops.size());
  numbers.clear();
  for (int hop = 0; hop < std::ssize(graph.hops); ++hop) {
    if (graph.hops[hop].is_sum != sums) continue;
    places[hop] = static_cast<int>(numbers.size());
    numbers.push_back(hop);
    half.hops.push_back({graph.hops[hop].tree, graph.hops[hop].connection, sums});
  }
  for (size_t hop = numbers.size(); hop-- > 0;) {
    for (const int next : graph.hops[numbers[hop]].fed) {
      if (graph.hops[next].is_sum != sums) continue;
      half.hops[hop].fed.push_back(places[next]);
      ++half.hops[places[next]].feeds;
    }
    count_ahead(half.hops, hop);
  }
  return half;
}

HopGraph backwards(const HopGraph& graph) {
  HopGraph reverse{graph.connections};
  for (const TreeHop& hop : graph.hops)
    reverse.hops.push_back({hop.tree, hop.connection, hop.is_sum, static_cast<int>(hop.fed.size())});
  for (size_t hop = 0; hop < graph.hops.size(); ++hop) {
    count_ahead(reverse.hops, hop);
    for (const int next : graph.hops[hop].fed) reverse.hops[next].fed.push_back(static_cast<int>(hop));
  }
  return reverse;
}

}  // namespace collsim::packed_trees

#include "algorithms/packed_trees/arcs.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "core/random.hpp"
#include "platform/graph.hpp"

namespace collsim::packed_trees {
namespace {

class ArcFinder {
 public:
  ArcFinder(const Machine& machine, Collective collective, bool names_rails)
      : machine_(machine), collective_(collective), names_rails_(names_rails) {
    for (Rank parent = 0; parent < ranks_; ++parent)
      for (Rank child = 0; child < ranks_; ++child) {
        if (parent == child) continue;
        RouteDigest& digest = digests_[parent * ranks_ + child];
        // Of one direction only: half-way round a ring, the way back is not the way there.
        const TreeArc arc = arc_between(parent, child);
        for (const ResourceId link : arc.connections.front().links) digest = digest + RouteDigest{1, mix(0, link)};
      }
  }

  // The arcs that are no two others in a row, grouped by the length of their routes.
  std::vector<std::vector<TreeArc>> direct_arcs(Rank parent) {
    std::map<size_t, std::vector<Rank>> by_length;
    for (Rank child = 0; child < ranks_; ++child)
      if (child != parent) by_length[digest_of(parent, child).length].push_back(child);
    std::vector<std::vector<TreeArc>> groups;
    std::vector<Rank> nearer;
    for (const auto& [length, children] : by_length) {
      std::vector<TreeArc> group;
      for (const Rank child : children) {
        const auto is_on_the_way = [&](Rank via) {
          return digest_of(via, child).length > 0 &&
                 digest_of(parent, via) + digest_of(via, child) == digest_of(parent, child);
        };
        if (std::ranges::none_of(nearer, is_on_the_way)) group.push_back(arc_between(parent, child));
      }
      if (length > 0) std::ranges::transform(group, std::back_inserter(nearer), &TreeArc::child);
      if (!group.empty()) groups.push_back(std::move(group));
    }
    return groups;
  }

 private:
  // That of two routes in a row is the sum of theirs.
  struct RouteDigest {
    size_t length = 0;
    uint64_t hash = 0;

    RouteDigest operator+(RouteDigest other) const { return {length + other.length, hash + other.hash}; }
    bool operator==(const RouteDigest&) const = default;
  };

  RouteDigest digest_of(Rank parent, Rank child) const { return digests_[parent * ranks_ + child]; }

  TreeArc arc_between(Rank parent, Rank child) {
    TreeArc arc{parent, child};
    const auto add = [&](Rank from, Rank to) {
      const std::vector<int>& nics = names_rails_ ? machine_.nics_near(from) : no_nics_;
      const int rail = nics.empty() ? any_rail : nics[(from + to) % nics.size()];
      machine_.network->route(machine_.devices[from], machine_.devices[to], rail, route_);
      arc.links.insert(arc.links.end(), route_.resources.begin(), route_.resources.end());
      arc.connections.push_back({from, to, rail, route_.latency, route_.resources});
    };
    if (collective_ != Collective::reduce_scatter) add(parent, child);
    if (collective_ != Collective::allgather) add(child, parent);
    return arc;
  }

  const Machine& machine_;
  const Collective collective_;
  const bool names_rails_;
  const std::vector<int> no_nics_;
  const int ranks_ = static_cast<int>(machine_.slots.size());
  std::vector<RouteDigest> digests_ = std::vector<RouteDigest>(static_cast<size_t>(ranks_) * ranks_);
  Route route_;
};

// Every arc costs thread blocks at both ends, and the more arcs share a link, the longer each slice takes to cross it.
// So the groups take turns, each keeping its arc over the least used links, until they have `enough` and add no link.
class ArcThinner {
 public:
  ArcThinner(std::vector<std::vector<TreeArc>> groups, size_t links, bool pairs_up)
      : groups_(std::move(groups)), uses_(links), taken_(groups_.size()), pairs_up_(pairs_up) {
    for (size_t group = 0; group < groups_.size(); ++group) groups_of_[groups_[group][0].parent].push_back(group);
  }

  const std::vector<TreeArc>& keep(int enough) {
    bool grows = true;
    for (int turn = 0; grows || turn < enough; ++turn) {
      grows = false;
      for (size_t group = 0; group < groups_.size(); ++group) {
        const bool is_short = taken_[group] <= turn && taken_[group] < enough;
        const auto best = std::ranges::min_element(groups_[group], {}, [&](const TreeArc& arc) { return use_of(arc); });
        if (best == groups_[group].end() || !(is_short || adds_a_link(*best))) continue;
        grows = true;
        take(group, best);
        if (pairs_up_) take_reverse(kept_.back().parent, kept_.back().child);
      }
    }
    return kept_;
  }

 private:
  bool adds_a_link(const TreeArc& arc) const {
    return std::ranges::any_of(arc.links, [&](ResourceId link) { return uses_[link] == 0; });
  }

  // Ties are drawn by lot, since arcs to the next few ranks alone would make deep trees.
  std::tuple<bool, int64_t, uint64_t> use_of(const TreeArc& arc) const {
    int64_t uses = 0;
    for (const ResourceId link : arc.links) uses += uses_[link];
    return {!adds_a_link(arc), uses, mix(arc.parent, arc.child)};
  }

  void take(size_t group, std::vector<TreeArc>::iterator arc) {
    for (const ResourceId link : arc->links) ++uses_[link];
    ++taken_[group];
    kept_.push_back(std::move(*arc));
    groups_[group].erase(arc);
  }

  // Data crosses an allreduce's arc both ways, so its reverse needs no further connection.
  void take_reverse(Rank parent, Rank child) {
    for (const size_t group : groups_of_[child]) {
      const auto reverse = std::ranges::find(groups_[group], parent, &TreeArc::child);
      if (reverse != groups_[group].end()) return take(group, reverse);
    }
  }

  std::vector<std::vector<TreeArc>> groups_;       ///< without those that are kept
  std::map<Rank, std::vector<size_t>> groups_of_;  ///< by parent
  std::vector<TreeArc> kept_;
  std::vector<int> uses_;   ///< by link
  std::vector<int> taken_;  ///< by group
  bool pairs_up_;
};

bool joins_all_ranks(const std::vector<TreeArc>& arcs, int ranks) {
  std::vector<Arc> plain;
  plain.reserve(arcs.size());
  for (const TreeArc& arc : arcs) plain.push_back({arc.parent, arc.child});
  const std::vector<int> parts = components(ranks, plain);
  return std::ranges::count(parts, parts[0]) == ranks;
}

}  // namespace

ArcGraph arcs_of(const Machine& machine, Collective collective, bool avoids_stripes) {
  constexpr int arcs_in_a_group = 4;
  const int ranks = static_cast<int>(machine.slots.size());
  const std::vector<Rate> capacities = machine.network->capacities();
  // With fewer ranks than NICs, stripes reach some that would otherwise be idle.
  const bool fills_nics = ranks >= std::ssize(machine.groups_by(&Slot::node)) * machine.node.nics;
  ArcFinder finder(machine, collective, avoids_stripes && fills_nics);
  std::vector<std::vector<TreeArc>> groups;
  for (Rank parent = 0; parent < ranks; ++parent)
    std::ranges::move(finder.direct_arcs(parent), std::back_inserter(groups));

  ArcThinner thinner(std::move(groups), capacities.size(), collective == Collective::allreduce);
  ArcGraph graph{.leaving = std::vector<std::vector<int>>(ranks)};
  for (int enough = arcs_in_a_group; graph.arcs.empty() || !joins_all_ranks(graph.arcs, ranks); enough *= 2)
    graph.arcs = thinner.keep(enough);

  std::unordered_map<ResourceId, ResourceId> numbers;
  const auto renumber = [&](std::vector<ResourceId>& links) {
    for (ResourceId& link : links) {
      const auto [entry, is_new] = numbers.try_emplace(link, graph.rates.size());
      if (is_new) graph.rates.push_back(capacities[link]);
      link = entry->second;
    }
  };
  for (int index = 0; index < std::ssize(graph.arcs); ++index) {
    TreeArc& arc = graph.arcs[index];
    graph.leaving[arc.parent].push_back(index);
    renumber(arc.links);
    for (Connection& connection : arc.connections) renumber(connection.links);
  }
  return graph;
}

}  // namespace collsim::packed_trees

#include "run/narrowest_cut.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "platform/graph.hpp"

namespace collsim {
namespace {

// All that the platform's routes allow, on any rail. The ranks are the first vertices; each link that a route crosses
// is an arc between two vertices of its own, and where a route goes on from one link to the next there is no limit.
class RouteGraph {
 public:
  RouteGraph(const Platform& platform, bool is_reversed) : platform_(platform) {
    const int rails = platform.machine().node.nics > 1 ? platform.machine().node.nics : 0;
    Route route;
    for (Rank from = 0; from < ranks_; ++from)
      for (Rank to = 0; to < ranks_; ++to)
        for (int rail = any_rail; rail < rails && from != to; ++rail) {
          platform.route(is_reversed ? to : from, is_reversed ? from : to, rail, route);
          if (is_reversed) std::ranges::reverse(route.resources);
          add(from, to, route);
        }
  }

  // A source feeds every rank at one rate, which is lowered to that of the narrowest cut until each rank can get all.
  std::optional<LowerBound> narrowest(Bytes block) const {
    Rate feed;
    for (const auto& entry : links_) feed += 2 * platform_.capacities()[entry.first];
    std::vector<Arc> arcs;
    arcs.reserve(ranks_ + links_.size() + joints_.size());
    const int source = ranks_ + 2 * static_cast<int>(links_.size());
    for (Rank rank = 0; rank < ranks_; ++rank) arcs.push_back({source, rank});
    for (const auto& [id, link] : links_) arcs.push_back({link.entry, link.entry + 1, id, platform_.capacities()[id]});
    for (const auto& [from, to] : joints_) arcs.push_back({from, to, no_link, feed * (ranks_ + 1)});

    std::optional<LowerBound> highest;
    for (Rank sink = 0; sink < ranks_ && !links_.empty();) {
      for (Rank rank = 0; rank < ranks_; ++rank) arcs[rank].capacity = feed;
      const std::vector<bool> inside = minimum_cut(source + 1, arcs, source, sink);
      const auto senders = std::count(inside.begin(), inside.begin() + ranks_, true);
      const LowerBound bound = bound_of(inside, block * senders);
      if (const Rate each = bound.rate / static_cast<double>(senders); senders > 0 && each < feed * (1 - 1e-9)) {
        feed = each;
        highest = bound;
      } else {
        ++sink;
      }
    }
    return highest;
  }

 private:
  struct CrossedLink {
    int entry = 0;    ///< its first vertex
    Seconds latency;  ///< of the shortest route over it
  };

  void add(Rank from, Rank to, const Route& route) {
    int at = from;
    for (const ResourceId id : route.resources) {
      const CrossedLink fresh{ranks_ + 2 * static_cast<int>(links_.size()), route.latency};
      CrossedLink& link = links_.try_emplace(id, fresh).first->second;
      link.latency = std::min(link.latency, route.latency);
      joints_.emplace(std::exchange(at, link.entry + 1), link.entry);
    }
    joints_.emplace(at, to);
  }

  LowerBound bound_of(const std::vector<bool>& inside, Bytes bytes) const {
    LowerBound bound{.bytes = bytes, .rate = Rate()};
    int count = 0;
    for (const auto& [id, link] : links_) {
      if (!inside[link.entry] || inside[link.entry + 1]) continue;
      bound.rate += platform_.capacities()[id];
      bound.latency = count == 0 ? link.latency : std::min(bound.latency, link.latency);
      if (count++ == 0) bound.crossing = "cross " + platform_.network().link_name(id);
    }
    if (count > 1) bound.crossing += fmt::format(" and {} other link{}", count - 1, count > 2 ? "s" : "");
    return bound;
  }

  const Platform& platform_;
  const int ranks_ = platform_.ranks();
  std::map<ResourceId, CrossedLink> links_;
  std::set<std::pair<int, int>> joints_;
};

}  // namespace

std::optional<LowerBound> narrowest_cut(const Call& call, const Platform& platform) {
  constexpr int most_ranks = 128;  // each takes a maximum flow
  const bool sums = call.collective == Collective::reduce_scatter;
  if ((!sums && call.collective != Collective::allgather) || call.ranks > most_ranks || call.count == 0)
    return std::nullopt;
  return RouteGraph(platform, sums).narrowest(call.element * call.count);
}

}  // namespace collsim

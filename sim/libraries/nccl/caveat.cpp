#include "libraries/nccl/caveat.hpp"

#include <fmt/core.h>

#include "libraries/nccl/software.hpp"

namespace collsim {
namespace {

// Each route may cost a search of the whole graph.
constexpr size_t most_nodes_looked_at = 80;
constexpr int draws_for_a_second_way = 16;

// Hops within a node name no rail, so all channels between two GPUs take one of their equal ways.
std::string parallel_ways(const Platform& platform, Rank from, Rank to) {
  const Network& network = platform.network();
  Route first;
  Route other;
  platform.route(from, to, any_rail, first);
  for (int draw = 1; draw < draws_for_a_second_way; ++draw) {
    network.draw_route(platform.device(from), platform.device(to), any_rail, draw, other);
    if (other.resources == first.resources) continue;
    if (!platform.machine().node_of(from).pair_rates.empty() && first.resources.size() > 1) continue;
    return fmt::format(
        "several equal ways lead from {} to {}, and NCCL's channels are all sent along one; list parallel links or "
        "switches within a node as one, with their summed bandwidth",
        network.device_name(platform.device(from)), network.device_name(platform.device(to)));
  }
  return "";
}

std::string hidden_nodes(const Platform& platform, const std::vector<std::vector<Rank>>& nodes) {
  std::vector<Rate> to_next;
  Route route;
  for (size_t node = 0; node + 1 < nodes.size(); ++node) {
    platform.route(nodes[node][0], nodes[node + 1][0], any_rail, route);
    Rate& rate = to_next.emplace_back(unlimited);
    for (const ResourceId link : route.resources) rate = std::min(rate, platform.capacities()[link]);
  }
  if (to_next.empty()) return "";
  const auto [slowest, fastest] = std::ranges::minmax(to_next);
  if (fastest <= slowest * 2) return "";
  return fmt::format(
      "some of this machine's nodes are joined at {} and others at {}, but NCCL's rings pass through them in their "
      "order; if the closer ones are GPUs of one computer, describe it with 'node', or as one node of a 'graph'",
      to_string(fastest), to_string(slowest));
}

}  // namespace

std::string nccl_caveat(const Platform& platform) {
  const NodeOutline& node = platform.machine().node;
  if (node.pair_rates.size() > largest_mesh_tried_in_full)
    return fmt::format(
        "in a mesh of more than {} GPUs, collsim may find rings that use the links less evenly than NCCL's",
        largest_mesh_tried_in_full);
  if (platform.spec().graph.nodes.empty() && !platform.spec().foreign.file) return "";
  std::vector<std::vector<Rank>> nodes = platform.machine().groups_by(&Slot::node);
  nodes.resize(std::min(nodes.size(), most_nodes_looked_at));
  for (const std::vector<Rank>& ranks : nodes)
    if (std::string caveat = ranks.size() > 1 ? parallel_ways(platform, ranks[0], ranks[1]) : ""; !caveat.empty())
      return caveat;
  return hidden_nodes(platform, nodes);
}

}  // namespace collsim

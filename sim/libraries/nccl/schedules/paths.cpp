#include "libraries/nccl/schedules/paths.hpp"

#include <map>

#include "libraries/nccl/schedules/mesh.hpp"
#include "platform/network.hpp"

namespace collsim::nccl {
namespace {

bool is_near(const Machine& machine, Rank rank, int nic) {
  const std::vector<int>& nics = machine.nics_near(rank);
  return std::ranges::find(nics, nic) != nics.end();
}

// Through a switch, a path ends at the GPU that is paired with its first: 0 7 6 ... 1, and 1 2 3 ... 0.
Order switch_order(int gpus, int first, bool one_node) {
  const int step = one_node || first % 2 == 1 ? 1 : -1;
  Order order(gpus);
  for (int i = 0; i < gpus; ++i) order[i] = wrap(first + i * step, gpus);
  return order;
}

std::vector<Order> orders_in(const Node& node, const Search& search, const Machine& machine, bool chains) {
  if (!node.orders.empty()) return node.orders;
  const int gpus = static_cast<int>(node.ranks.size());
  const bool one_node = search.node_count() == 1;
  std::vector<Order> orders;
  MeshDemand demand{.chains = chains};
  for (int path = 0; path < search.ring.paths; ++path) {
    const Entry& entry = node.entries[path % node.entries.size()];
    orders.push_back(switch_order(gpus, one_node ? 0 : entry.gpu, one_node));
    MeshDemand::Ends& ends = demand.paths.emplace_back();
    if (!one_node || !chains) ends.first = orders.back()[0];
    for (const Rank rank : node.ranks)
      ends.can_end.push_back(chains || (!one_node && is_near(machine, rank, entry.nic)));
  }
  if (gpus <= largest_searched_mesh) demand.rates = pair_rates_of(node, machine);
  return demand.rates.empty() ? orders : pack_mesh(demand);
}

Paths paths_of(const Search& search, const Machine& machine, bool chains) {
  std::map<std::vector<std::pair<const NodeOutline*, int>>, std::vector<Order>> by_devices;
  Paths paths;
  for (const Node& node : search.nodes) {
    std::vector<std::pair<const NodeOutline*, int>> devices;
    devices.reserve(node.ranks.size());
    for (const Rank rank : node.ranks) devices.emplace_back(&machine.node_of(rank), machine.slots[rank].device);
    std::vector<Order>& orders = by_devices[devices];
    if (orders.empty()) orders = orders_in(node, search, machine, chains);
    std::vector<Path>& own = paths.emplace_back();
    for (const Order& order : orders) {
      Path path{.nic = node.entries[own.size() % node.entries.size()].nic};
      for (const int gpu : order) path.ranks.push_back(node.ranks[gpu]);
      own.push_back(std::move(path));
    }
  }
  return paths;
}

}  // namespace

Paths tree_paths(const Search& search, const Machine& machine) { return paths_of(search, machine, true); }

std::vector<Ring> rings(const Search& search, const Machine& machine) {
  const Paths paths = paths_of(search, machine, false);
  const int nodes = search.node_count();
  std::vector<Ring> all(search.ring.paths);
  for (int p = 0; p < search.ring.paths; ++p) {
    // Among like nodes, if two paths each end beside the other's NIC, odd nodes swap them, and hops stay on one rail
    // without a relay.
    const int twin = std::min(p ^ 1, search.ring.paths - 1);
    const auto ends_at = [&](int path, int other) {
      return is_near(machine, paths[0][path].ranks.back(), paths[0][other].nic);
    };
    const bool swaps = search.setup.cross_nic && machine.unlike_nodes.empty() && !ends_at(p, p) && ends_at(p, twin) &&
                       ends_at(twin, p);
    const auto path_in = [&](int node) -> const Path& { return paths[node][swaps && node % 2 == 1 ? twin : p]; };
    for (int node = 0; node < nodes; ++node) {
      const std::vector<Rank>& ranks = path_in(node).ranks;
      all[p].ranks.insert(all[p].ranks.end(), ranks.begin(), ranks.end());
      all[p].rails.resize(all[p].ranks.size(), any_rail);
      // The hop that closes an odd ring goes from one rail to the other, if the two ends' own NICs are certain.
      const bool changes_rail = swaps && nodes % 2 == 1 && node == nodes - 1 && machine.node.keeps_to_own_nics &&
                                machine.nics_near(ranks.back()).size() == 1;
      if (nodes > 1 && !changes_rail) all[p].rails.back() = path_in((node + 1) % nodes).nic;
    }
  }
  return all;
}

// The first tree hangs each node under the label that differs by its lowest set bit. The second mirrors or shifts the
// labels, so that the first tree's leaves are its inner nodes.
NodeTree::NodeTree(int nodes, bool second) : parent(nodes, -1), is_first_child(nodes) {
  const auto node_at = [&](int label) {
    return !second ? label : nodes % 2 == 0 ? nodes - 1 - label : (label + 1) % nodes;
  };
  for (int bit = 1; bit < nodes; bit *= 2)
    for (int label = bit; label < nodes; label += 2 * bit) {
      const int above = ((label ^ bit) | 2 * bit) < nodes ? (label ^ bit) | 2 * bit : label ^ bit;
      parent[node_at(label)] = node_at(above);
      is_first_child[node_at(label)] = label < above;
      upward.push_back(node_at(label));
    }
  upward.push_back(node_at(0));
}

}  // namespace collsim::nccl

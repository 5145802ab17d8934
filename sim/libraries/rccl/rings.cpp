#include "libraries/rccl/rings.hpp"

#include "libraries/nccl/schedules/mesh.hpp"

namespace collsim::rccl {
namespace {

using namespace nccl;

constexpr double planned_share_of_link = 0.75;

// Walecki's path through points on a circle: first, first + 1, first - 1, first + 2, ... Its steps have every length,
// so its rotations use every link equally often.
Order zigzag(int points, int first) {
  Order order;
  for (int i = 0; i < points; ++i) order.push_back(wrap(first + (i % 2 == 1 ? (i + 1) / 2 : -i / 2), points));
  return order;
}

// The last GPU closes each zigzag through the others. With their reverses, the rings take every link twice.
std::vector<Order> rings_within_node(int gpus) {
  std::vector<Order> rings;
  for (int first = 0; first < gpus - 1; ++first) {
    Order ring = zigzag(gpus - 1, first);
    ring.push_back(gpus - 1);
    rings.push_back(ring);
    rings.emplace_back(ring.rbegin(), ring.rend());
  }
  return rings;
}

// Among an even number of GPUs, no two zigzags share a link, and each ends opposite its start. Two that reverse each
// other are put side by side, so that neighbouring nodes can swap them and a ring keeps to its rails.
void lay_paths_between_nics(Node& node) {
  const auto gpus = static_cast<int>(node.ranks.size());
  std::ranges::stable_sort(node.entries, {}, [&](const Entry& entry) { return entry.gpu % (gpus / 2); });
  for (const Entry& entry : node.entries) node.orders.push_back(zigzag(gpus, entry.gpu));
}

// The rate of every link, if the nodes are full meshes of equally many GPUs and equal links.
std::optional<Rate> uniform_link_rate(const Search& search, const Machine& machine) {
  std::optional<Rate> common;
  for (const Node& node : search.nodes) {
    const std::vector<std::vector<Rate>> rates = pair_rates_of(node, machine);
    if (std::ssize(rates) != search.gpus || search.gpus < 2 || !is_full_mesh(rates)) return std::nullopt;
    common = common.value_or(rates[0][1]);
    for (const std::vector<Rate>& row : rates)
      if (std::ranges::count(row, *common) != search.gpus - 1) return std::nullopt;
  }
  return common;
}

void lay_rings(Search& search, const Machine& machine, Rate link) {
  const double speed = planned_share_of_link * (link / gigabytes_per_second(1));
  if (search.node_count() == 1) {
    std::vector<Order>& orders = search.nodes[0].orders;
    const int listings = search.gpus == 8 ? 2 : 1;
    for (int listing = 0; listing < listings; ++listing)
      std::ranges::move(rings_within_node(search.gpus), std::back_inserter(orders));
    search.tree = search.ring = {static_cast<int>(orders.size()), speed / 2 / listings, speed / 2 / listings};
  } else if (search.gpus % 2 == 0 && machine.unlike_nodes.empty()) {
    const size_t paths = search.nodes[0].entries.size();
    if (std::ranges::any_of(search.nodes, [&](const Node& node) { return node.entries.size() != paths; })) return;
    for (Node& node : search.nodes) lay_paths_between_nics(node);
    const double inter = std::min(speed, machine.node.nic_rate / gigabytes_per_second(1));
    search.tree = search.ring = {static_cast<int>(paths), inter, inter};
    search.plain_tree = true;
  }
}

// Between nodes the number is not published; this one fills the limit of 64 on a node of 8 NICs.
int channels_per_path(const Search& search, Gpu gpu) {
  if (search.node_count() > 1) return gpu == Gpu::cdna2 ? 2 : 8;
  if (gpu == Gpu::cdna2) return 4;
  return search.gpus == 2 ? 16 : search.gpus == 4 ? 4 : 2;
}

}  // namespace

void plan_rings(Search& search, const Machine& machine) {
  if (const std::optional<Rate> link = uniform_link_rate(search, machine)) lay_rings(search, machine, *link);
  const Gpu gpu = machine.node.gpu;
  search.channel_limit = gpu == Gpu::cdna2 ? 32 : search.node_count() == 1 ? 128 : 64;
  search.set_channels(search.ring.paths * channels_per_path(search, gpu));
}

}  // namespace collsim::rccl

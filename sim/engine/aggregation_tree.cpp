#include "engine/aggregation_tree.hpp"

#include <set>

namespace collsim {
namespace {

// Every switch sums or copies, so the tree has each link once, and one link between a switch and the level above it.
class AggregationTree {
 public:
  AggregationTree(const Network& network, bool goes_up) : network_(network), goes_up_(goes_up) {}

  // A route between two nodes turns at its top switch, halfway between its NICs. The tree takes one of the halves.
  void add(Route& route) {
    if (route.resources.empty()) return;
    auto [near_nic, far_nic] = network_.nic_links(route);
    if (!goes_up_) {
      std::ranges::reverse(route.resources);
      std::swap(near_nic, far_nic);
    }
    const auto nic = std::ranges::find(route.resources, near_nic);
    const auto top = nic + (std::ranges::find(route.resources, far_nic) - nic + 1) / 2;
    links.insert(route.resources.begin(), nic + 1);
    for (auto link = nic + 1; link < top && (links.contains(*link) || is_first_of_its_switch(*link)); ++link)
      links.insert(*link);
  }

  std::set<ResourceId> links;

 private:
  bool is_first_of_its_switch(ResourceId id) {
    const Link link = network_.link(id);
    return switches_.insert(goes_up_ || link.to.empty() ? link.from : link.to).second;
  }

  const Network& network_;
  bool goes_up_;
  std::set<std::string> switches_;
};

}  // namespace

void find_aggregation_tree(const Schedule& schedule, const Platform& platform, const Operation& op, Route& route) {
  const Traits& traits = schedule.traits_of(op);
  AggregationTree tree(platform.network(), op.action == Action::switch_reduce);
  route = {};
  Route branch;
  for (const Rank other : traits.group) {
    if (other == op.from) continue;
    for (const auto& [from, to] : {std::pair(op.from, other), std::pair(other, op.from)}) {
      platform.route(from, to, traits.rail, branch);
      tree.add(branch);
      route.latency = std::max(route.latency, branch.latency / 2);
      route.tier = std::max(route.tier, branch.tier);
    }
  }
  route.resources.assign(tree.links.begin(), tree.links.end());
}

}  // namespace collsim

#include "platform/fabric/fabric.hpp"

namespace collsim {
namespace {

// A member's number for another member of its set, which leaves itself out; and the way back.
int peer_index(int self, int other) { return other < self ? other : other - 1; }
int peer_at(int self, int index) { return index < self ? index : index + 1; }

// Every two switches of a group are joined, and so are every two groups. Hashing takes a minimal route; spreading
// pools all that leaves a switch or a group, and all that enters it. Even pools lead out, and odd ones in.
class Dragonfly : public Fabric {
 public:
  Dragonfly(const PlatformSpec& spec, int nodes)
      : spreads_(spec.routing == Routing::spread),
        nodes_per_switch_(spec.fabric.nodes_per_leaf),
        width_(static_cast<int>(ceil_div(*spec.fabric.nodes_per_group, nodes_per_switch_))),
        groups_(static_cast<int>(ceil_div(nodes, int64_t{width_} * nodes_per_switch_))),
        bundle_(std::max(1, width_ / std::max(1, groups_ - 1))) {
    const FabricSpec& fabric = spec.fabric;
    const Rate injected = spec.network.usable() * nodes_per_switch_ * spec.node.nics;
    const int64_t switches = int64_t{groups_} * width_;
    if (width_ > 1) {
      const Rate switch_rate = injected / fabric.oversubscription;
      local_links_ = add_links(switches * (width_ - 1), switch_rate / (width_ - 1), fabric.hop_latency);
      if (spreads_) local_pools_ = add_pools(2 * switches, switch_rate, fabric.hop_latency / 2);
    }
    if (groups_ > 1) {
      const Rate group_rate = injected * width_ / fabric.core_oversubscription;
      const int64_t ports = int64_t{groups_ - 1} * bundle_;
      global_links_ = add_links(groups_ * ports, group_rate / ports, fabric.hop_latency);
      if (spreads_) global_pools_ = add_pools(2 * groups_, group_rate, fabric.hop_latency / (width_ > 1 ? 1 : 2));
    }
  }

  Switch leaf_of(int node, int /*nic*/) const override { return {"switch", node / nodes_per_switch_}; }

  void route(int from, int to, uint64_t hash, Route& route) const override {
    const int from_group = from / width_;
    const int to_group = to / width_;
    if (spreads_) {
      if (width_ > 1) local_pools_.cross(2 * from, route);
      if (from_group != to_group) {
        global_pools_.cross(2 * from_group, route);
        global_pools_.cross(2 * to_group + 1, route);
      }
      if (width_ > 1) local_pools_.cross(2 * to + 1, route);
      return;
    }
    if (from_group == to_group) return cross_group(from, to, route);
    const auto strand = static_cast<int>(hash % bundle_);
    cross_group(from, gateway(from_group, to_group, strand), route);
    global_links_.cross((from_group * (groups_ - 1) + peer_index(from_group, to_group)) * bundle_ + strand, route);
    cross_group(gateway(to_group, from_group, strand), to, route);
  }

  Ends ends(ResourceId link) const override {
    const auto index_in = [&](const LinkGroup& links) { return static_cast<int>(link - links.first); };
    const auto pools = [&](const LinkGroup& links, ResourceId from, ResourceId to) {
      return spreads_ ? std::array{links.first + 2 * from, links.first + 2 * to + 1} : Ends().pools;
    };
    if (local_links_.holds(link)) {
      const int from = index_in(local_links_) / (width_ - 1);
      const int to = from / width_ * width_ + peer_at(from % width_, index_in(local_links_) % (width_ - 1));
      return {{"switch", from}, {"switch", to}, pools(local_pools_, from, to)};
    }
    if (global_links_.holds(link)) {
      const int pair = index_in(global_links_) / bundle_;
      const int strand = index_in(global_links_) % bundle_;
      const int from = pair / (groups_ - 1);
      const int to = peer_at(from, pair % (groups_ - 1));
      return {
          {"switch", gateway(from, to, strand)}, {"switch", gateway(to, from, strand)}, pools(global_pools_, from, to)};
    }
    const bool is_local = local_pools_.holds(link);
    const int index = index_in(is_local ? local_pools_ : global_pools_);
    const Switch inner{is_local || width_ == 1 ? "switch" : "group", index / 2};
    const Switch outer = is_local ? Switch{"group", index / 2 / width_} : Switch{"groups"};
    return index % 2 == 0 ? Ends{inner, outer} : Ends{outer, inner};
  }

 private:
  // The switch of `group` that holds one of the links to `other`.
  int gateway(int group, int other, int strand) const {
    return group * width_ + (peer_index(group, other) * bundle_ + strand) % width_;
  }

  void cross_group(int from, int to, Route& route) const {
    if (from != to) local_links_.cross(from * (width_ - 1) + peer_index(from % width_, to % width_), route);
  }

  bool spreads_;
  int nodes_per_switch_;
  int width_;  ///< switches in a group
  int groups_;
  int bundle_;  ///< links between two groups
  LinkGroup local_links_;
  LinkGroup local_pools_;
  LinkGroup global_links_;
  LinkGroup global_pools_;
};

}  // namespace

std::unique_ptr<Fabric> make_dragonfly(const PlatformSpec& spec, int nodes) {
  return std::make_unique<Dragonfly>(spec, nodes);
}

}  // namespace collsim

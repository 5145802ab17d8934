#include <cmath>

#include "platform/fabric/fabric.hpp"

namespace collsim {
namespace {

// As many links of the lower level's rate as come nearest to the ratio; their rate then makes it exact.
int uplinks_for(int64_t downlinks, double oversubscription) {
  return static_cast<int>(checked_link_count(std::max(1LL, std::llround(downlinks / oversubscription))));
}

// Each leaf has one link to each spine of its group. Spine s of every group shares the cores of plane s with its
// peers. Even links go up, and odd ones come down.
class FatTree : public Fabric {
 public:
  FatTree(const PlatformSpec& spec, int nodes)
      : is_tree_(spec.fabric.topology == Topology::fat_tree),
        spreads_(spec.routing == Routing::spread),
        nodes_per_leaf_(is_tree_ ? spec.fabric.nodes_per_leaf : nodes),
        rails_(is_tree_ && spec.fabric.rails ? spec.node.nics : 1) {
    const FabricSpec& fabric = spec.fabric;
    const int64_t leaves = ceil_div(nodes, nodes_per_leaf_) * rails_;
    if (leaves == 1) return;
    leaves_per_group_ = static_cast<int>(ceil_div(fabric.nodes_per_group.value_or(nodes), nodes_per_leaf_)) * rails_;
    groups_ = static_cast<int>(ceil_div(leaves, leaves_per_group_));

    const int nics_per_leaf = nodes_per_leaf_ * spec.node.nics / rails_;
    const Rate leaf_rate = spec.network.usable() * nics_per_leaf / fabric.oversubscription;
    spines_ = uplinks_for(nics_per_leaf, fabric.oversubscription);
    leaf_links_ = add_links(2 * leaves * spines_, leaf_rate / spines_, fabric.hop_latency);
    if (spreads_) leaf_pools_ = add_pools(2 * leaves, leaf_rate, fabric.hop_latency);
    if (groups_ == 1) return;

    const Rate group_rate = leaf_rate * leaves_per_group_ / fabric.core_oversubscription;
    cores_ = uplinks_for(leaves_per_group_, fabric.core_oversubscription);
    core_links_ = add_links(int64_t{2} * groups_ * spines_ * cores_, group_rate / spines_ / cores_, fabric.hop_latency);
    if (spreads_) core_pools_ = add_pools(2 * groups_, group_rate, fabric.hop_latency);
  }

  Switch leaf_of(int node, int nic) const override {
    if (!is_tree_) return {"switch"};
    return {"leaf", node / nodes_per_leaf_ * rails_ + nic % rails_};
  }

  void route(int from, int to, uint64_t hash, Route& route) const override {
    const int from_group = from / leaves_per_group_;
    const int to_group = to / leaves_per_group_;
    const auto spine = static_cast<int>(spreads_ ? 0 : hash % spines_);
    const auto cross_leaf = [&](int leaf, int down) {
      spreads_ ? leaf_pools_.cross(2 * leaf + down, route)
               : leaf_links_.cross(2 * (leaf * spines_ + spine) + down, route);
    };
    const auto cross_core = [&](int group, int down) {
      spreads_ ? core_pools_.cross(2 * group + down, route)
               : core_links_.cross(2 * ((group * spines_ + spine) * cores_ + (hash >> 32) % cores_) + down, route);
    };
    cross_leaf(from, 0);
    if (from_group != to_group) {
      cross_core(from_group, 0);
      cross_core(to_group, 1);
    }
    cross_leaf(to, 1);
  }

  Ends ends(ResourceId link) const override {
    Ends ends = ends_going_up(link);
    if (link % 2 == 0) return ends;
    std::swap(ends.from, ends.to);
    if (ends.pools[0] != no_link) ++ends.pools[0];
    return ends;
  }

 private:
  Ends ends_going_up(ResourceId link) const {
    const auto index_in = [&](const LinkGroup& links) { return static_cast<int>(link - links.first) / 2; };
    const auto pool = [&](const LinkGroup& links, int index) { return spreads_ ? links.first + 2 * index : no_link; };
    const auto spines_of = [&](int group) { return Switch{"spines", groups_ > 1 ? group : -1}; };
    if (leaf_pools_.holds(link))
      return {{"leaf", index_in(leaf_pools_)}, spines_of(index_in(leaf_pools_) / leaves_per_group_)};
    if (core_pools_.holds(link)) return {spines_of(index_in(core_pools_)), {"cores"}};
    if (leaf_links_.holds(link)) {
      const int leaf = index_in(leaf_links_) / spines_;
      const int spine = leaf / leaves_per_group_ * spines_ + index_in(leaf_links_) % spines_;
      return {{"leaf", leaf}, {"spine", spine}, {pool(leaf_pools_, leaf), no_link}};
    }
    const int spine = index_in(core_links_) / cores_;
    const int core = index_in(core_links_) % (spines_ * cores_);
    return {{"spine", spine}, {"core", core}, {pool(core_pools_, spine / spines_), no_link}};
  }

  bool is_tree_;
  bool spreads_;
  int nodes_per_leaf_;
  int rails_;
  int leaves_per_group_ = 1;
  int groups_ = 1;
  int spines_ = 1;  ///< of a group
  int cores_ = 1;   ///< of a plane
  LinkGroup leaf_links_;
  LinkGroup leaf_pools_;
  LinkGroup core_links_;
  LinkGroup core_pools_;
};

}  // namespace

std::unique_ptr<Fabric> make_fat_tree(const PlatformSpec& spec, int nodes) {
  return std::make_unique<FatTree>(spec, nodes);
}

}  // namespace collsim

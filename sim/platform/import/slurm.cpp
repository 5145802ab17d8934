#include "platform/import/slurm.hpp"

#include <fmt/core.h>

#include <map>
#include <unordered_set>

#include "core/powers.hpp"
#include "platform/cabling.hpp"
#include "platform/hostlist.hpp"

namespace collsim {
namespace {

class SlurmCabler {
 public:
  SlurmCabler(const SlurmTopology& topology, const NodeSpec& node)
      : topology_(topology), node_(node), fabric_{topology} {}

  FabricInventory read() {
    fabric_.assume("Slurm tells only what hangs from what, so the NICs, their rate and the latencies are the base's");
    add_switches(topology_.switches);
    add_blocks();
    for (const Unit& ring : topology_.rings) {
      if (!ring.nodes) continue;
      const Point dims{static_cast<int>(expand_hostlist(*ring.nodes).size()), 1, 1};
      add_torus({dims, {{{}, dims, *ring.nodes}}});
    }
    for (const SlurmTopology::Torus& torus : topology_.toruses) add_torus(torus);
    if (hosts_.size() == 0) throw InputError(topology_.where, "the topology has no nodes");
    fabric_.hosts = hosts_.names();
    return std::move(fabric_);
  }

 private:
  using Unit = SlurmTopology::Unit;
  using Point = SlurmTopology::Point;
  using Names = std::vector<std::string>;

  // Slurm overlooks a name that a list repeats.
  Names names_in(const std::optional<Value>& list) {
    if (!list) return {};
    Names names = expand_hostlist(*list);
    mentions_ += std::ssize(names);
    if (mentions_ > max_listed_cables)
      list->fail(fmt::format("the host lists add up to more than {} names", max_listed_cables));
    std::unordered_set<std::string> seen;
    std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
    return names;
  }

  // Returns the number of leaves that the host is on by now.
  int count_leaf(const std::string& host, const Value& list) {
    const int number = hosts_[host];
    if (hosts_.names().size() > max_hostlist_names)
      list.fail(fmt::format("there are more than {} hosts", max_hostlist_names));
    leaf_counts_.resize(hosts_.size());
    return ++leaf_counts_[number];
  }

  std::string define(const Value& name) {
    const Names names = name.text.empty() ? Names() : expand_hostlist(name);
    if (names.size() != 1) name.fail_expecting("one name");
    if (const auto [first, is_new] = lines_.emplace(names[0], name.where.line); !is_new)
      name.fail(fmt::format("'{}' is defined twice; it is first on line {}", names[0], first->second));
    return names[0];
  }

  void add_switches(const std::vector<Unit>& switches) {
    std::vector<Names> nodes;
    for (const Unit& unit : switches)
      for (const std::string& host : nodes.emplace_back(names_in(unit.nodes))) count_leaf(host, *unit.nodes);
    std::vector<int> turns(hosts_.size());
    for (size_t i = 0; i < switches.size(); ++i) {
      const Unit& unit = switches[i];
      const std::string name = define(unit.name);
      std::map<std::vector<int>, Names> hosts_by_nics;
      for (const std::string& host : nodes[i])
        hosts_by_nics[nics_on_leaf(turns[hosts_[host]]++, leaf_counts_[hosts_[host]])].push_back(host);
      hosts_by_nics.erase(std::vector<int>());
      for (const auto& [nics, hosts] : hosts_by_nics)
        fabric_.plug(name, hosts, std::ssize(nics) == node_.nics ? std::vector<int>() : nics, unit.nodes->where);
      if (unit.children || hosts_by_nics.empty())
        fabric_.connect({name}, "children", names_in(unit.children), unit.children.value_or(unit.name).where);
    }
  }

  // A host on several leaves has a rail on each.
  std::vector<int> nics_on_leaf(int turn, int leaves) {
    if (leaves > 1 && node_.nics > 1) fabric_.assume("a host on several leaves deals its NICs to them in turn");
    if (leaves > node_.nics)
      fabric_.omit(
          fmt::format("some hosts are on more leaves than 'node.nics', which is {}, and keep only the first; "
                      "import with platform.node.nics=N for the others",
                      node_.nics));
    std::vector<int> nics;
    for (int nic = 0; nic < node_.nics; ++nic)
      if (nic * std::min(leaves, node_.nics) / node_.nics == turn) nics.push_back(nic);
    return nics;
  }

  Names only_here(const std::optional<Value>& list, const char* kind) {
    const Names hosts = names_in(list);
    for (const std::string& host : hosts)
      if (count_leaf(host, *list) > 1) list->fail(fmt::format("host '{}' is already in another {}", host, kind));
    return hosts;
  }

  void add_blocks() {
    Names level;
    for (const Unit& block : topology_.blocks) {
      const Names hosts = only_here(block.nodes, "block");
      fabric_.plug(level.emplace_back(define(block.name)), hosts, {}, block.name.where);
      if (node_.domain > 1 && !hosts.empty()) fabric_.domains.push_back(hosts);
    }
    if (level.empty()) return;
    fabric_.assume("each block is a leaf, and each larger block size a level of switches above them");
    if (node_.domain == 1) fabric_.assume("a block is no NVLink domain, since the base's 'node.domain' is 1");
    const Type<int> size = as::integer(1, max_ranks);
    for (size_t i = 1; i < topology_.block_sizes.size(); ++i) {
      const Value& written = topology_.block_sizes[i];
      const auto [fan_out, rest] = std::div(size.parse(written), size.parse(topology_.block_sizes[i - 1]));
      if (rest != 0 || fan_out < 2 || !is_power_of_two(fan_out))
        written.fail("each block size must be the one before times a power of two");
      if (fan_out < std::ssize(level))
        level = add_parents(level, fan_out, fmt::format("blocks-of-{}-", size.parse(written)));
    }
    if (level.size() > 1) fabric_.connect({"all-blocks"}, "children", level, topology_.where);
  }

  Names add_parents(const Names& children, size_t fan_out, const std::string& prefix) {
    Names parents;
    for (size_t first = 0; first < children.size(); first += fan_out) {
      const Names some(children.begin() + first, children.begin() + std::min(first + fan_out, children.size()));
      parents.push_back(prefix + std::to_string(parents.size()));
      fabric_.connect({parents.back()}, "children", some, topology_.where);
    }
    return parents;
  }

  std::map<Point, std::string> add_routers(const SlurmTopology::Torus& torus) {
    std::map<Point, std::string> routers;
    for (const auto& [anchor, dims, nodes] : torus.regions) {
      const Names hosts = only_here(nodes, "ring, torus or region");
      if (const int64_t points = int64_t{dims[0]} * dims[1] * dims[2]; points != std::ssize(hosts))
        nodes.fail(fmt::format("there are {} different nodes for {} points", hosts.size(), points));
      for (int i = 0; i < std::ssize(hosts); ++i) {
        Point point{i % dims[0], i / dims[0] % dims[1], i / dims[0] / dims[1]};
        for (size_t axis = 0; axis < point.size(); ++axis)
          point[axis] = (anchor[axis] + point[axis]) % torus.dims[axis];
        if (!routers.emplace(point, hosts[i] + "-router").second)
          nodes.fail(fmt::format("host '{}' is at a point of the torus that another has", hosts[i]));
        fabric_.plug(routers[point], {hosts[i]}, {}, nodes.where);
      }
    }
    return routers;
  }

  void add_torus(const SlurmTopology::Torus& torus) {
    fabric_.assume("each host has a router, with a cable for each NIC to each neighbour in its ring or torus");
    const std::map<Point, std::string> routers = add_routers(torus);
    for (const auto& [point, router] : routers) {
      Names peers;
      for (size_t axis = 0; axis < point.size(); ++axis) {
        Point next = point;
        next[axis] = (point[axis] + 1) % torus.dims[axis];
        if ((next[axis] > 0 || torus.dims[axis] > 2) && routers.contains(next)) peers.push_back(routers.at(next));
      }
      if (peers.empty()) continue;
      Value& entry = fabric_.connect({router}, "peers", peers, topology_.where);
      if (node_.nics > 1) entry.set("count", Value::scalar(std::to_string(node_.nics), topology_.where));
    }
  }

  const SlurmTopology& topology_;
  const NodeSpec& node_;
  FabricInventory fabric_;
  Vertices hosts_;
  std::vector<int> leaf_counts_;      ///< by host
  std::map<std::string, int> lines_;  ///< on which each switch or block is defined
  int64_t mentions_ = 0;
};

}  // namespace

FabricInventory fabric_of(const SlurmTopology& topology, const BasePlatform& base) {
  return SlurmCabler(topology, base.node).read();
}

}  // namespace collsim

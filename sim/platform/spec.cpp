#include "platform/spec.hpp"

#include <fmt/core.h>

#include "core/files.hpp"
#include "core/yaml.hpp"
#include "platform/cabling.hpp"

namespace collsim {
namespace {

constexpr int max_bases = 32;
constexpr int max_devices_without_switch = 128;

// A value that is stated over a calibration is no longer one that it left open.
void settle_stated(Value& merged, const Value& own) {
  if (Value* open = merged.find("calibration.undetermined"))
    std::erase_if(open->items, [&](const Value& key) { return own.find(key.text); });
}

// `stated` gets the keys from the layer that names a SimGrid file upward.
Value with_bases_applied(const Value& value, int depth, Value& stated) {
  if (depth > max_bases) value.fail(fmt::format("'base' leads through more than {} files; is it a cycle?", max_bases));
  if (value.is_scalar() && has_extension(value.text, ".xml")) {
    Value map = Value::map(value.where);
    map.set("simgrid", value);
    return map;
  }
  if (value.is_scalar()) {
    const Value file = load_named(value, "platform");
    if (!file.is_map()) file.fail("a platform file is a map of keys, such as 'base: dgx-h100'");
    return with_bases_applied(file, depth + 1, stated);
  }
  if (!value.is_map()) value.fail_expecting("a platform's name, a path, or a map of keys");
  Value own = nest_dotted_keys(value);
  const Value* base = own.find("base");
  Value merged = base ? with_bases_applied(*base, depth, stated) : Value();
  if (own.find("simgrid")) stated = Value::map();
  stated.merge(own);
  if (!base) return own;
  own.erase("base");
  settle_stated(merged, own);
  if (own.find("simgrid")) merged.erase("graph");
  if (own.find("calibration")) merged.erase("calibration");
  merged.merge(own);
  return merged;
}

// Refuses keys that are each sound, but do not go together.
class ConsistencyCheck {
 public:
  ConsistencyCheck(const PlatformSpec& spec, const Value& keys, const Value& whole)
      : spec_(spec), keys_(keys), whole_(whole) {}

  void run() const {
    const bool is_listed = !spec_.graph.nodes.empty();
    if (spec_.placement == Placement::listed && spec_.placement_list.empty())
      fail("placement", "a listed placement needs 'placement_list', with the number of each rank's device");
    if (is_listed && spec_.foreign.file) fail("graph.nodes", "a platform has a 'graph' or a SimGrid file, not both");
    if (!is_listed && keys_.find("graph")) fail("graph", "a 'graph' needs its 'nodes'");
    if (spec_.nodelist && (is_listed || spec_.foreign.file || spec_.fabric.topology != Topology::listed))
      fail("nodelist", "'nodelist' needs a fabric whose hosts have names; `collsim platform import` writes one");
    if (is_listed || spec_.foreign.file) return;
    if (spec_.network.bandwidth == Rate()) whole_.fail("the platform needs a 'bandwidth', or a 'base' that has one");
    check_node();
    if (spec_.node.wiring == NodeWiring::mesh && !spec_.node.mesh.empty()) check_mesh();
    if (!spec_.node.pcie.tree.empty()) {
      check_tree(&PcieBranch::devices, spec_.node.devices, "device");
      check_tree(&PcieBranch::nics, spec_.node.nics, "NIC");
      check_parents();
    }
    check_fabric();
    check_cables();
  }

 private:
  [[noreturn]] void fail(std::string_view key, const std::string& cause) const {
    const Value* written = keys_.find(key);
    (written ? *written : whole_).fail(cause);
  }

  void check_node() const {
    const NodeSpec& node = spec_.node;
    const bool has_links = node.wiring == NodeWiring::hub || node.wiring == NodeWiring::mesh;
    if (has_links && (node.devices > 1 || node.domain > 1) && node.link.bandwidth == Rate())
      fail("node.devices", "a node with several devices needs 'node.bandwidth'");
    if (node.wiring == NodeWiring::pcie && node.pcie.link.bandwidth == Rate())
      fail("node.wiring", "devices that are joined by PCIe need 'node.pcie.bandwidth'");
    if (node.wiring != NodeWiring::hub && node.devices > max_devices_without_switch)
      fail("node.devices", fmt::format("a node without a switch holds at most {} devices", max_devices_without_switch));
    if (node.wiring != NodeWiring::hub && node.domain > 1)
      fail("node.domain", "only a switch can join the devices of several nodes; set 'node.wiring: switch'");
    if (node.wiring == NodeWiring::hub && !node.mesh.empty())
      fail("node.mesh", "'node.mesh' needs 'node.wiring: mesh'; to drop it, write 'node.mesh: []'");
  }

  void check_mesh() const {
    const std::vector<std::vector<int>>& mesh = spec_.node.mesh;
    const std::vector<Value>& rows = keys_.find("node.mesh")->items;
    const int devices = spec_.node.devices;
    if (std::ssize(mesh) != devices)
      fail("node.mesh", fmt::format("the mesh has {} rows, but the node has {} devices", mesh.size(), devices));
    for (int a = 0; a < devices; ++a) {
      if (std::ssize(mesh[a]) != devices) rows[a].fail(fmt::format("the row needs {} numbers, one a device", devices));
      if (mesh[a][a] != 0) rows[a].fail(fmt::format("device {} has links to itself", a));
      for (int b = 0; b < a; ++b)
        if (mesh[a][b] != mesh[b][a])
          rows[a].fail(
              fmt::format("device {} has {} links to device {}, which has {} back", a, mesh[a][b], b, mesh[b][a]));
    }
  }

  void check_tree(std::vector<int> PcieBranch::*members, int count, const std::string& what) const {
    std::vector<int> mentions(count);
    for (const PcieBranch& branch : spec_.node.pcie.tree)
      for (const int member : branch.*members) {
        if (member >= count)
          fail("node.pcie.tree",
               fmt::format("the tree has {} {}, but the node's are 0 to {}", what, member, count - 1));
        ++mentions[member];
      }
    for (int member = 0; member < count; ++member)
      if (mentions[member] != 1)
        fail("node.pcie.tree", fmt::format("{} {} is in the tree {} times, not once", what, member, mentions[member]));
  }

  void check_parents() const {
    const std::vector<PcieBranch>& tree = spec_.node.pcie.tree;
    for (int entry = 0; entry < std::ssize(tree); ++entry) {
      const std::optional<int> parent = tree[entry].parent;
      if (parent && (*parent >= entry || !tree[*parent].has_switch || tree[*parent].socket != tree[entry].socket))
        keys_.find("node.pcie.tree")
            ->items[entry]
            .fail("'parent' needs an earlier entry, counted from 0, that has a switch and the same 'socket'");
    }
  }

  void check_fabric() const {
    const FabricSpec& fabric = spec_.fabric;
    const bool joins_devices = spec_.node.wiring == NodeWiring::fabric;
    if (joins_devices && !fabric.is_grid()) fail("fabric.topology", "'node.wiring: fabric' needs a torus or a mesh");
    if (fabric.topology == Topology::dragonfly && !fabric.nodes_per_group)
      fail("fabric.topology", "a dragonfly needs 'fabric.nodes_per_group'");
    if (fabric.topology == Topology::one_switch && fabric.oversubscription != 1 && !keys_.find("fabric.topology"))
      fail("fabric.oversubscription", "one switch cannot be oversubscribed; set 'fabric.topology: fat-tree'");
    if (!fabric.shape.empty() && !fabric.is_grid()) fail("fabric.shape", "only a torus or a mesh has a shape");
    if (joins_devices && !fabric.shape.empty() && fabric.points() % spec_.node.devices != 0)
      fail("fabric.shape", fmt::format("{} devices are not whole nodes of {}", fabric.points(), spec_.node.devices));
    if (!fabric.shape.empty() && spec_.dcn.nodes_per_pod)
      fail("dcn.nodes_per_pod", "'fabric.shape' already gives the size of a pod");
    for (const char* key : {"dcn.pods", "dcn.nodes_per_pod"})
      if (!spec_.dcn.exists() && keys_.find(key)) fail(key, "pods need a 'dcn.bandwidth' to join them");
  }

  void check_cables() const {
    const FabricSpec& fabric = spec_.fabric;
    if (fabric.topology != Topology::listed) {
      if (!fabric.cables.empty())
        fail("fabric.topology",
             "'fabric.cables' needs 'fabric.topology: listed'; to drop them, write 'fabric.cables: []'");
      return;
    }
    if (fabric.cables.empty()) fail("fabric.topology", "a listed fabric needs 'fabric.cables'");
    if (spec_.dcn.pods || spec_.dcn.nodes_per_pod) fail("dcn", "a listed fabric cannot be split into pods");
  }

  const PlatformSpec& spec_;
  const Value& keys_;
  const Value& whole_;
};

}  // namespace

std::optional<int> PlatformSpec::pod_size() const {
  if (fabric.shape.empty()) return dcn.nodes_per_pod;
  return fabric.points() / (node.wiring == NodeWiring::fabric ? node.devices : 1);
}

PlatformSpec read_platform(const Value& value) {
  PlatformSpec spec;
  Keys keys;
  spec.declare(keys);
  Value stated = Value::map();
  const Value merged = with_bases_applied(value, 0, stated);
  keys.read(merged);
  if (spec.foreign.file) spec.foreign.stated = std::make_shared<Value>(std::move(stated));
  spec.written = std::make_shared<Value>(merged);
  const Value* base = value.is_map() ? value.find("base") : &value;
  spec.name = base ? base->text : "custom";
  ConsistencyCheck(spec, merged, value).run();
  if (spec.fabric.topology == Topology::listed && spec.graph.nodes.empty() && !spec.foreign.file)
    spec.cabling = std::make_shared<Cabling>(read_cabling(spec));
  return spec;
}

}  // namespace collsim

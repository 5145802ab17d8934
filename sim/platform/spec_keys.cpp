#include <fmt/core.h>

#include <sstream>

#include "core/lengths.hpp"
#include "platform/calibration_record.hpp"
#include "platform/hostlist.hpp"
#include "platform/software.hpp"
#include "platform/spec.hpp"

namespace collsim {
namespace {

constexpr int max_devices = 4096;
constexpr int max_nics = 64;
constexpr int max_sockets = 16;
constexpr int max_axes = 8;

Type<int> positive() { return as::integer(1, max_ranks); }

// The parts of a scalar between any of the separators, each still pointing at the scalar.
std::vector<Value> split(const Value& value, std::string_view separators) {
  std::string text = parse_text(value);
  for (char& c : text)
    if (separators.find(c) != separators.npos) c = ' ';
  std::istringstream words(text);
  std::vector<Value> parts;
  for (std::string word; words >> word;) parts.emplace_back(value).text = word;
  return parts;
}

Type<std::vector<int>> shape() {
  const std::string expected = fmt::format("up to {} lengths, such as 4x4x8", max_axes);
  return {expected, [=](const Value& value) { return parse_lengths(value, 1, max_axes, max_ranks, expected); }};
}

Type<std::vector<int>> mesh_row() {
  return {"link counts, such as '0 2 1 1'", [](const Value& value) {
            const std::vector<Value> cells = value.is_list() ? value.items : split(value, ",");
            std::vector<int> links(cells.size());
            std::ranges::transform(cells, links.begin(), as::integer(0, 1000).parse);
            return links;
          }};
}

Type<Value> part_name() {
  return {"a name", [](const Value& value) {
            if (parse_text(value).empty() || value.text.find_first_of(" >") != std::string::npos)
              value.fail_expecting("a name without spaces or '>'");
            return value;
          }};
}

struct BranchKeys : PcieBranch {
  void declare(Keys& keys) {
    keys.add("socket", socket, as::integer(0, max_sockets - 1), "The CPU that it hangs from");
    keys.add("switch", has_switch, as::flag(), "Whether its members share a switch, or each go to the CPU");
    keys.add("devices", devices, as::list_of(as::integer(0, max_devices - 1)), "Their numbers in the node");
    keys.add("nics", nics, as::list_of(as::integer(0, max_nics - 1)), "Their numbers in the node");
    keys.add("parent", parent, as::integer(0, max_devices),
             "The earlier entry, counted from 0, whose switch is above it");
    keys.add("bandwidth", bandwidth, as::rate(), "The rate of the link from its switch upward");
    keys.add("device_bandwidths", device_bandwidths, as::list_of(as::rate()), "The rate of each device's own link");
    keys.add("nic_bandwidths", nic_bandwidths, as::list_of(as::rate()), "The rate of each NIC's own link");
  }
};

PcieBranch parse_branch(const Value& value) {
  PcieBranch branch = read_record<BranchKeys>(value);
  if (!branch.device_bandwidths.empty() && branch.device_bandwidths.size() != branch.devices.size())
    value.fail("'device_bandwidths' needs a rate for each of the 'devices'");
  if (!branch.nic_bandwidths.empty() && branch.nic_bandwidths.size() != branch.nics.size())
    value.fail("'nic_bandwidths' needs a rate for each of the 'nics'");
  if (!branch.has_switch && (branch.bandwidth || branch.parent))
    value.fail("'bandwidth' and 'parent' are those of a switch, and this entry has 'switch: false'");
  return branch;
}

struct ListedNodeKeys : GraphSpec::Node {
  void declare(Keys& keys) {
    keys.add("name", name, part_name(), "Its devices are NAME.0, NAME.1 and so on");
    keys.add("devices", devices, as::integer(1, max_devices), "How many it holds");
  }
};

GraphSpec::Node parse_listed_node(const Value& value) {
  if (value.is_scalar()) return {part_name().parse(value)};
  GraphSpec::Node node = read_record<ListedNodeKeys>(value);
  if (!node.name.is_scalar()) value.fail("the node needs a 'name'");
  return node;
}

struct CableKeys : GraphSpec::Cable {
  void declare(Keys& keys) {
    keys.add("between", between, as::list_of(part_name()), "Two of: a device, a switch, a node for all its devices");
    keys.add("tier", tier, as::text(), "What results call its traffic");
    keys.add("bandwidth", bandwidth, as::rate(), "Its nominal rate, each way");
    keys.add("efficiency", efficiency, as::fraction(), "The share of that rate which carries data");
    keys.add("latency", latency, as::time(), "Its latency, from end to end");
  }
};

GraphSpec::Cable parse_cable(const Value& value) {
  GraphSpec::Cable cable = read_record<CableKeys>(value);
  if (cable.between.size() != 2) value.fail("the link needs its two ends, as in 'between: [a, b]'");
  return cable;
}

Type<Value> hostlist() { return {"a host list", std::identity()}; }

struct FabricCableKeys : CableSpec {
  void declare(Keys& keys) {
    keys.add("switch", switches, hostlist(), "The switch at one end, or several");
    keys.add("hosts", hosts, hostlist(), "The hosts that plug into it");
    keys.add("nics", nics, as::list_of(as::integer(0, max_nics - 1)),
             "Which NICs of those hosts plug into it; by default all");
    keys.add("peers", peers, hostlist(), "The switches at the other end");
    keys.add("count", count, as::integer(1, 4096), "Parallel cables to each peer");
    keys.add("children", children, hostlist(), "Switches below it, with as many cables as their hosts need");
    keys.add("bandwidth", bandwidth, as::rate(), "The rate of each cable to a host or a peer");
  }
};

CableSpec parse_fabric_cable(const Value& value) {
  CableSpec cable = read_record<FabricCableKeys>(value);
  if (cable.switches.kind == Value::Kind::empty) value.fail("the entry needs its 'switch'");
  if (!cable.nics.empty() && !cable.hosts) value.fail("'nics' goes with 'hosts'");
  if (cable.count && !cable.peers) value.fail("'count' goes with 'peers'");
  if (cable.bandwidth && !cable.hosts && !cable.peers) value.fail("'bandwidth' goes with 'hosts' or 'peers'");
  return cable;
}

struct FaultKeys {
  Fault fault;
  std::optional<Value> link;
  std::optional<Value> host;
  std::optional<double> speed;
  bool dead = false;

  void declare(Keys& keys) {
    keys.add("link", link, as::unread(), "The two ends of the faulty link; or one end, for every link there");
    keys.add("host", host, hostlist(), "The hosts whose cables to the network are all faulty");
    keys.add("device", fault.device, as::integer(0, std::numeric_limits<int>::max()),
             "The slow device, by its number in the machine");
    keys.add("rank", fault.rank, as::integer(0, max_ranks - 1), "The rank whose device is slow");
    keys.add("speed", speed, as::number(0, 1), "The share of its speed that is left");
    keys.add("dead", dead, as::flag(), "Short for speed 0");
  }
};

Fault parse_fault(const Value& value) {
  auto [fault, link, host, speed, dead] = read_record<FaultKeys>(value, {{.where = value.where}});
  if (int{link.has_value()} + int{host.has_value()} + int{fault.device.has_value()} + int{fault.rank.has_value()} != 1)
    value.fail("a fault names one 'link', 'host', 'device' or 'rank'");
  if (dead == speed.has_value()) value.fail("a fault needs either a 'speed', such as 0.5, or 'dead: true'");
  fault.speed = speed.value_or(0);
  if (fault.speed != 0 && fault.speed < 1e-6) value.fail("a 'speed' is 0, or at least 1e-6");
  if (host) {
    const std::vector<std::string> names = expand_hostlist(*host);
    fault.hosts.insert(names.begin(), names.end());
  }
  if (!link && !host && fault.speed == 0) value.fail("a device can be slow, but not dead: its rank would never finish");
  if (!link) return fault;
  for (const Value& end : link->is_list() ? link->items : split(*link, ">")) fault.ends.push_back(parse_text(end));
  if (fault.ends.empty() || fault.ends.size() > 2) link->fail_expecting("one end or two, such as 'leaf0 > spine1'");
  return fault;
}

void declare_link(Keys& keys, const std::string& section, LinkSpec& link, const std::string& what,
                  const std::string& latency_help) {
  keys.add(section + "tier", link.tier, as::text(), "What results call traffic through " + what);
  keys.add(section + "bandwidth", link.bandwidth, as::rate(), "The nominal rate of a link to " + what + ", each way");
  keys.add(section + "efficiency", link.efficiency, as::fraction(), "The share of that rate which carries data");
  keys.add(section + "latency", link.latency, as::time(), latency_help);
}

void declare_node(Keys& keys, NodeSpec& node) {
  keys.add("node.devices", node.devices, as::integer(1, max_devices), "GPUs, or CPU cores that run a rank");
  keys.add("node.default_ranks", node.default_ranks, as::integer(1, max_devices),
           "The ranks of a node, unless the scenario sets ranks_per_node");
  keys.add("node.nics", node.nics, as::integer(1, max_nics), "The network ports of a node");
  keys.add("node.gpu", node.gpu, as::choice<Gpu>("GPU generation"),
           "The GPU generation, which sways a library's choices");
  keys.add("node.cpu", node.cpu, as::choice<Cpu>("CPU maker"), "The CPU's maker, which sways a library's choices");
  keys.add("node.wiring", node.wiring, as::choice<NodeWiring>("wiring"), "What joins the devices");
  declare_link(keys, "node.", node.link, "the node's switch or mesh", "The latency from device to device");
  keys.add("node.multicast", node.multicast, as::flag(), "Whether the node's switch multicasts and reduces");
  keys.add("node.domain", node.domain, positive(), "How many nodes share that switch");
  keys.add("node.bus_bandwidth", node.bus_bandwidth, as::rate(), "A limit on all traffic within a switched node");
  keys.add("node.mesh", node.mesh, as::list_of(mesh_row()), "For each device, its number of links to each other");

  PcieSpec& pcie = node.pcie;
  declare_link(keys, "node.pcie.", pcie.link, "PCIe", "The latency of each PCIe link");
  keys.add("node.pcie.sockets", pcie.sockets, as::integer(1, max_sockets), "CPUs, or their NUMA domains");
  keys.add("node.pcie.socket_bandwidth", pcie.socket_bandwidth, as::rate(), "The usable rate between two sockets");
  keys.add("node.pcie.switches", pcie.switches, as::integer(0, max_nics),
           "The PCIe switches of a node; devices and NICs spread evenly over them");
  keys.add("node.pcie.nics_on_cpu", pcie.nics_on_cpu, as::flag(), "Whether NICs hang from sockets, not switches");
  keys.add("node.pcie.tree", pcie.tree, as::list_of(map_like<BranchKeys>(parse_branch)),
           "An uneven layout, in place of sockets, switches and nics_on_cpu");
}

void declare_fabric(Keys& keys, FabricSpec& fabric) {
  keys.add("fabric.topology", fabric.topology, as::choice<Topology>("topology"), "What joins the nodes");
  keys.add("fabric.hop_latency", fabric.hop_latency, as::time(), "The latency of each link from switch to switch");
  keys.add("fabric.nodes_per_leaf", fabric.nodes_per_leaf, as::integer(1, 4096), "Nodes on a lowest switch");
  keys.add("fabric.nodes_per_group", fabric.nodes_per_group, positive(),
           "Nodes under one set of spines, or in a group");
  keys.add("fabric.rails", fabric.rails, as::flag(), "Whether each NIC of a node goes to a leaf of its own");
  keys.add("fabric.sharp", fabric.sharp, as::flag(), "Whether its switches sum and multicast, as with SHARP");
  keys.add("fabric.oversubscription", fabric.oversubscription, ratio_type(),
           "A leaf switch's bandwidth to its nodes, divided by its bandwidth upward");
  keys.add("fabric.core_oversubscription", fabric.core_oversubscription, ratio_type(),
           "A group's bandwidth from its leaves, divided by its bandwidth to other groups");
  keys.add("fabric.shape", fabric.shape, shape(), "The shape of a torus or a mesh; by default the squarest that fits");
  keys.add("fabric.axes", fabric.axes, as::integer(1, max_axes), "The number of axes of that default shape");
  keys.add("fabric.wrap_multiple", fabric.wrap_multiple, positive(), "A torus closes only if this divides every axis");
  keys.add("fabric.cables", fabric.cables, as::list_of(map_like<FabricCableKeys>(parse_fabric_cable)),
           "The switches of a listed fabric, and what plugs into them");
  keys.add("fabric.hosts", fabric.hosts, hostlist(), "Its hosts, in the order in which jobs take them");
  keys.add("fabric.domains", fabric.domains, as::list_of(hostlist()), "The hosts of each NVLink domain");
}

void declare_dcn(Keys& keys, DcnSpec& dcn) {
  declare_link(keys, "dcn.", dcn.link, "the data-centre network", "The latency from host to host");
  keys.add("dcn.oversubscription", dcn.oversubscription, ratio_type(),
           "What a pod's hosts can send, divided by what can leave the pod");
  keys.add("dcn.pods", dcn.pods, positive(), "Splits the job into this many equal pods or slices");
  keys.add("dcn.nodes_per_pod", dcn.nodes_per_pod, positive(), "The size of a pod");
}

void declare_graph(Keys& keys, GraphSpec& graph) {
  keys.add("graph.nodes", graph.nodes, as::list_of(map_like<ListedNodeKeys>(parse_listed_node)),
           "The nodes of a machine that is listed part by part");
  keys.add("graph.switches", graph.switches, as::list_of(part_name()), "Its switches");
  keys.add("graph.links", graph.links, as::list_of(map_like<CableKeys>(parse_cable)), "Its links");
}

}  // namespace

Type<double> ratio_type() {
  return {"a ratio, such as 4 or 4:1", [](const Value& value) {
            const std::vector<Value> parts = split(value, ":");
            if (parts.empty() || parts.size() > 2) value.fail_expecting("a ratio, such as 4 or 4:1");
            const Type<double> term = as::number(0.01, 10'000);
            return term.parse(parts[0]) / (parts.size() == 2 ? term.parse(parts[1]) : 1);
          }};
}

void PlatformSpec::declare(Keys& keys) {
  add_format_key(keys);
  keys.add("base", std::ignore, as::text(), "The platform whose values this one starts from: a name or a path");
  keys.add("description", description, as::text(), "One line for `collsim list platforms`");
  declare_link(keys, "", network, "the network", "The latency from NIC to NIC, through one switch");
  keys.add("copy_rate", device.copy_rate, as::rate_or_unlimited(), "How fast a device copies within its memory");
  keys.add("reduce_rate", device.reduce_rate, as::rate_or_unlimited(), "How fast a device adds received data");
  keys.add("compute_rate", device.compute_rate, as::flop_rate(), "How fast a device computes");
  keys.add("peak_compute_rate", device.peak_compute_rate, as::flop_rate(),
           "A device's peak rate in 16 bits, from which a training step's MFU is computed");
  keys.add("device_memory", device.memory, as::size(), "A device's memory, which a training step must fit in");
  declare_node(keys, node);
  declare_fabric(keys, fabric);
  declare_dcn(keys, dcn);
  declare_graph(keys, graph);
  keys.add("simgrid", foreign.file, as::unread(), "A SimGrid XML file that gives the hosts, links and routes");
  keys.add("max_nodes", max_nodes, positive(), "The largest job that fits");
  keys.add("routing", routing, as::choice<Routing>("routing"),
           "Whether a message is spread over all equal paths, or takes one that a hash picks");
  keys.add("pxn", pxn, as::flag(), "Whether a message crosses to its target's rail before it leaves the node");
  keys.add("placement", placement, as::choice<Placement>("placement"), "Which rank gets which device");
  keys.add("placement_list", placement_list, as::list_of(as::unread()), "Each rank's device, by its number");
  keys.add("nodelist", nodelist, hostlist(), "The hosts of a listed fabric on which the job runs");
  keys.add("faults", faults, as::list_of(map_like<FaultKeys>(parse_fault)), "Slow or dead links, and slow devices");
  const auto stack = std::make_shared<SoftwareStack>();
  stack->declare(keys);
  software = stack;
  const auto record = std::make_shared<CalibrationRecord>();
  record->declare(keys);
  calibration = record;
}

}  // namespace collsim

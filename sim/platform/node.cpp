#include "platform/node.hpp"

#include <fmt/core.h>

#include <map>

#include "platform/graph.hpp"
#include "platform/vertices.hpp"

namespace collsim {
namespace {

// A pair of a mesh that one other device cannot join falls back on PCIe.
constexpr size_t max_mesh_hops = 2;

std::vector<PcieBranch> pcie_tree(const NodeSpec& node) {
  const PcieSpec& pcie = node.pcie;
  if (!pcie.tree.empty()) return pcie.tree;
  const int switches = pcie.switches.value_or(std::min(node.devices, node.nics));
  std::vector<PcieBranch> tree;
  tree.reserve(switches + pcie.sockets);
  for (int i = 0; i < switches; ++i) tree.push_back({.socket = i * pcie.sockets / switches});
  for (int socket = 0; socket < pcie.sockets; ++socket) tree.push_back({.socket = socket, .has_switch = false});
  const auto branch_of = [&](int member, int members, bool on_cpu) -> PcieBranch& {
    return tree[on_cpu || switches == 0 ? switches + member * pcie.sockets / members : member * switches / members];
  };
  for (int device = 0; device < node.devices; ++device)
    branch_of(device, node.devices, false).devices.push_back(device);
  for (int nic = 0; nic < node.nics; ++nic) branch_of(nic, node.nics, pcie.nics_on_cpu).nics.push_back(nic);
  return tree;
}

std::string socket_name(int socket) { return fmt::format("cpu{}", socket); }

bool contains(const std::vector<int>& numbers, int number) { return std::ranges::count(numbers, number) > 0; }

}  // namespace

// The paths along one kind of wire.
class Node::Paths {
 public:
  Paths(const std::vector<Wire>& wires, bool is_pcie) : wires_(wires), is_pcie_(is_pcie) {
    std::vector<Arc> arcs;
    for (ResourceId wire = 0; wire < wires.size(); ++wire) {
      const int a = vertices_[wires[wire].a];
      const int b = vertices_[wires[wire].b];
      if (wires[wire].is_pcie != is_pcie) continue;
      arcs.push_back({a, b, 2 * wire, wires[wire].capacity});
      arcs.push_back({b, a, 2 * wire + 1, wires[wire].capacity});
    }
    router_.emplace(vertices_.size(), arcs, Router::Goal::fewest_hops);
  }

  std::optional<Path> find(const std::string& from_name, const std::string& to_name) const {
    if (from_name == to_name) return Path();
    const int from = vertices_[from_name];
    const int to = vertices_[to_name];
    if (!router_->reaches(from, to)) return std::nullopt;
    Path path{.over_pcie = is_pcie_};
    router_->append_path(from, to, mix(from, to), path.links);
    for (const ResourceId link : path.links) path.latency += wires_[link / 2].latency;
    return path;
  }

 private:
  const std::vector<Wire>& wires_;
  bool is_pcie_;
  mutable Vertices vertices_;
  std::optional<Router> router_;
};

Node::Node(NodeSpec spec, Rate nic_rate) : spec_(std::move(spec)) {
  const bool is_switched = spec_.wiring == NodeWiring::hub;
  outline_ = {.devices = spec_.devices,
              .gpu = spec_.gpu,
              .cpu = spec_.cpu,
              .port_rate = is_switched ? spec_.link.bandwidth : Rate(),
              .multicast = is_switched && spec_.multicast,
              .pcie_rate = spec_.pcie.link.bandwidth > Rate() ? spec_.pcie.link.bandwidth : unlimited,
              .nics = spec_.nics,
              .nic_rate = nic_rate};
  wire_devices();
  if (!is_bare()) wire_pcie(nic_rate);
  const Paths pcie(wires_, true);
  if (spec_.wiring == NodeWiring::mesh || spec_.wiring == NodeWiring::pcie)
    find_ways_between(Paths(wires_, false), pcie);
  find_nearest_nics(pcie);
  deal_nics();
  if (spec_.wiring != NodeWiring::fabric) relay_to_far_nics();
}

std::string Node::device_name(int device) const {
  return is_bare() ? nic_name(0) : fmt::format("{}{}", spec_.gpu == Gpu::none ? "dev" : "gpu", device);
}

std::string Node::nic_name(int nic) const { return fmt::format("nic{}", nic); }

bool Node::joins_devices_by_pcie() const { return std::ranges::any_of(between_, &Path::over_pcie); }

Node::Degraded Node::degraded(const std::vector<bool>& dead) const {
  Degraded left{outline_};
  NodeOutline& outline = left.outline;
  if (has_switch() && std::any_of(dead.begin(), dead.begin() + spec_.devices, std::identity())) {
    outline.port_rate = Rate();
    outline.multicast = false;
  }
  size_t wire = 0;
  for (size_t a = 0; a < outline.pair_rates.size(); ++a)
    for (size_t b = a + 1; b < outline.pair_rates.size(); ++b)
      if (outline.pair_rates[a][b] > Rate() && dead[wire++])
        outline.pair_rates[a][b] = outline.pair_rates[b][a] = Rate();

  const auto reaches = [&](int device, int nic) {
    return !dead[wires_.size() + nic] && contains(outline_.nearest_nics[device], nic) &&
           std::ranges::none_of(to_nic(device, nic).links, [&](ResourceId link) { return dead[link / 2]; });
  };
  const auto works = [&](int nic) {
    for (int device = 0; device < spec_.devices; ++device)
      if (reaches(device, nic)) return true;
    return false;
  };
  for (int nic = 0; nic < spec_.nics; ++nic) left.nics.push_back(nic);
  for (int nic = spec_.nics - 1; nic >= 0 && left.nics.size() > 1; --nic) {
    if (works(nic)) continue;
    left.nics[nic] = left.nics.back();
    left.nics.pop_back();
  }
  outline.nics = static_cast<int>(left.nics.size());
  for (int device = 0; device < spec_.devices; ++device) {
    outline.nearest_nics[device].clear();
    for (int rail = 0; rail < outline.nics; ++rail)
      if (reaches(device, left.nics[rail])) outline.nearest_nics[device].push_back(rail);
  }
  return left;
}

bool Node::is_bare() const { return spec_.devices == 1 && spec_.nics == 1 && spec_.pcie.link.bandwidth == Rate(); }

void Node::wire_devices() {
  const LinkSpec& link = spec_.link;
  if (has_switch()) {
    for (int device = 0; device < spec_.devices; ++device)
      wires_.push_back({device_name(device), switch_name, link.usable(), link.latency / 2});
    if (spec_.bus_bandwidth) wires_.push_back({switch_name, "bus", *spec_.bus_bandwidth});
  }
  if (spec_.wiring != NodeWiring::mesh) return;
  outline_.pair_rates.assign(spec_.devices, std::vector<Rate>(spec_.devices));
  for (int a = 0; a < spec_.devices; ++a)
    for (int b = a + 1; b < spec_.devices; ++b) {
      const int links = spec_.mesh.empty() ? 1 : spec_.mesh[a][b];
      outline_.pair_rates[a][b] = outline_.pair_rates[b][a] = link.bandwidth * links;
      if (links > 0) wires_.push_back({device_name(a), device_name(b), link.usable() * links, link.latency});
    }
}

void Node::wire_pcie(Rate nic_rate) {
  const PcieSpec& pcie = spec_.pcie;
  const Rate ample = nic_rate * 2 * spec_.nics;
  const Rate rate = pcie.link.bandwidth > Rate() ? pcie.link.usable() : ample;
  const auto connect = [&](const std::string& a, const std::string& b, Rate capacity) {
    wires_.push_back({a, b, capacity, pcie.link.latency, true});
  };
  int sockets = 1;
  int switches = 0;
  const auto rate_among = [&](const std::vector<Rate>& own, size_t member) {
    return own.empty() ? rate : own[member] * pcie.link.efficiency;
  };
  std::vector<std::string> hubs;  // by branch
  for (const PcieBranch& branch : pcie_tree(spec_)) {
    const std::string above = branch.parent ? hubs[*branch.parent] : socket_name(branch.socket);
    const std::string& hub = hubs.emplace_back(branch.has_switch ? fmt::format("pcie{}", switches++) : above);
    if (branch.has_switch) connect(hub, above, branch.bandwidth ? *branch.bandwidth * pcie.link.efficiency : rate);
    for (size_t i = 0; i < branch.devices.size(); ++i)
      connect(device_name(branch.devices[i]), hub, rate_among(branch.device_bandwidths, i));
    for (size_t i = 0; i < branch.nics.size(); ++i)
      connect(nic_name(branch.nics[i]), hub, rate_among(branch.nic_bandwidths, i));
    sockets = std::max(sockets, branch.socket + 1);
  }
  for (int a = 0; a < sockets; ++a)
    for (int b = a + 1; b < sockets; ++b) {
      connect(socket_name(a), socket_name(b), pcie.socket_bandwidth.value_or(rate));
      wires_.back().joins_sockets = true;
    }
}

void Node::find_ways_between(const Paths& direct, const Paths& pcie) {
  for (int from = 0; from < spec_.devices; ++from)
    for (int to = 0; to < spec_.devices; ++to) {
      const std::optional<Path> path = direct.find(device_name(from), device_name(to));
      between_.push_back(path && path->links.size() <= max_mesh_hops ? *path
                                                                     : *pcie.find(device_name(from), device_name(to)));
    }
}

void Node::find_nearest_nics(const Paths& pcie) {
  // Nearest first: within a switch, the lower the better, then through one CPU, then through two.
  const auto cpus_crossed = [&](const Path& path) {
    return std::ranges::count_if(path.links, [&](ResourceId link) {
      return (link % 2 == 0 ? wires_[link / 2].b : wires_[link / 2].a).starts_with("cpu");
    });
  };
  for (int device = 0; device < spec_.devices; ++device) {
    to_host_.push_back(*pcie.find(device_name(device), host_name()));
    std::map<std::pair<int64_t, int64_t>, std::vector<int>> nics_by_distance;
    for (int nic = 0; nic < spec_.nics; ++nic) {
      to_nic_.push_back(*pcie.find(device_name(device), nic_name(nic)));
      const int64_t cpus = cpus_crossed(to_nic_.back());
      const int64_t climb = std::ranges::count_if(to_nic_.back().links, [](ResourceId link) { return link % 2 == 0; });
      nics_by_distance[{cpus, cpus == 0 ? climb : 0}].push_back(nic);
    }
    outline_.nearest_nics.push_back(nics_by_distance.begin()->second);
    outline_.nics_on_cpu |= nics_by_distance.begin()->first.first > 0;
  }
}

// Devices that have the same nearest NICs share them out evenly.
void Node::deal_nics() {
  std::map<std::vector<int>, std::vector<int>> devices_near;
  for (int device = 0; device < spec_.devices; ++device) devices_near[outline_.nearest_nics[device]].push_back(device);
  own_nics_.resize(spec_.devices);
  for (const auto& [nics, devices] : devices_near)
    for (size_t i = 0; i < devices.size(); ++i) {
      const size_t first = i * nics.size() / devices.size();
      const size_t last = std::max(first + 1, (i + 1) * nics.size() / devices.size());
      own_nics_[devices[i]].assign(nics.begin() + first, nics.begin() + last);
    }
}

void Node::relay_to_far_nics() {
  const auto path_to = [&](ResourceId from, ResourceId relay) {
    return has_switch() ? Path{{2 * from, 2 * relay + 1}, spec_.link.latency} : between(from, relay);
  };
  for (int nic = 0; nic < spec_.nics; ++nic) {
    std::vector<int> relays;
    for (int device = 0; device < spec_.devices; ++device)
      if (contains(outline_.nearest_nics[device], nic)) relays.push_back(device);
    if (relays.empty()) continue;
    std::stable_partition(relays.begin(), relays.end(), [&](int device) { return contains(own_nics_[device], nic); });
    if (has_switch()) relays.resize(1);  // all are equally far
    for (int device = 0; device < spec_.devices; ++device) {
      if (contains(outline_.nearest_nics[device], nic)) continue;
      const int relay = *std::ranges::min_element(relays, {}, [&](int candidate) {
        const Path path = path_to(device, candidate);
        return std::pair(path.over_pcie, path.links.size());
      });
      Path path = path_to(device, relay);
      if (path.over_pcie) continue;
      const Path& rest = to_nic(relay, nic);
      path.links.insert(path.links.end(), rest.links.begin(), rest.links.end());
      path.latency += rest.latency;
      to_nic_[device * spec_.nics + nic] = std::move(path);
    }
  }
}

}  // namespace collsim

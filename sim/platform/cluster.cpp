#include "platform/cluster.hpp"

#include <fmt/core.h>

#include "platform/faults.hpp"
#include "platform/job.hpp"

namespace collsim {
namespace {

Rate nic_rate_of(const PlatformSpec& spec) {
  if (spec.node.wiring == NodeWiring::fabric && spec.dcn.exists()) return spec.dcn.link.bandwidth;
  return spec.network.bandwidth;
}

Link directed(Link link, ResourceId id) {
  if (id % 2 == 1) std::swap(link.from, link.to);
  return link;
}

}  // namespace

Cluster::Cluster(const PlatformSpec& spec, const NodeSpec& node, int nodes, uint64_t seed)
    : node_(node, nic_rate_of(spec)),
      network_(spec.network),
      dcn_(spec.dcn),
      joins_devices_(node.wiring == NodeWiring::fabric),
      hashes_(spec.routing == Routing::hash || spec.cabling),
      pxn_(spec.pxn),
      seed_(seed),
      nodes_(nodes) {
  divide_into_pods(spec);
  build_fabric(spec);
  name_tiers(spec);
  const int dcn_links = pods_ > 1 ? 2 : 0;
  fabric_ports_ = joins_devices_ ? 0 : node.nics;
  first_cable_ = 2 * node_.wires().size();
  links_per_node_ = first_cable_ + 2 * fabric_ports_ + dcn_links;
  links_per_pod_ = fabric_->size() + dcn_links;
  checked_link_count(int64_t{nodes_} * links_per_node_ + int64_t{pods_} * links_per_pod_);
  if (listed_ || (!joins_devices_ && has_dead_links(spec.faults))) find_damaged_nodes(spec.faults);
}

void Cluster::find_damaged_nodes(const std::vector<Fault>& faults) {
  std::vector<bool> dead(node_.wires().size() + fabric_ports_);
  for (int node = 0; node < nodes_; ++node) {
    for (int wire = 0; wire < std::ssize(dead); ++wire) dead[wire] = is_dead(node_link(node, wire), faults);
    if (std::ranges::count(dead, true) > 0) damaged_.emplace(node, node_.degraded(dead));
  }
}

void Cluster::divide_into_pods(const PlatformSpec& spec) {
  nodes_per_pod_ = spec.pod_size().value_or(ceil_div(nodes_, dcn_.pods.value_or(1)));
  pods_ = static_cast<int>(ceil_div(nodes_, nodes_per_pod_));
  if (pods_ > 1 && !dcn_.exists())
    throw JobDoesNotFit(fmt::format("{} nodes do not fit the {} of 'fabric.shape', and no 'dcn' joins several pods",
                                    nodes_, nodes_per_pod_));
  if (dcn_.pods && !spec.pod_size() && nodes_ % *dcn_.pods != 0)
    throw JobDoesNotFit(fmt::format("{} nodes do not make the {} equal pods of 'dcn.pods'", nodes_, *dcn_.pods));
  if (dcn_.pods && pods_ != *dcn_.pods)
    throw JobDoesNotFit(fmt::format("{} nodes make {} pods of {}, not the {} of 'dcn.pods'", nodes_, pods_,
                                    nodes_per_pod_, *dcn_.pods));
}

void Cluster::build_fabric(const PlatformSpec& spec) {
  const FabricSpec& fabric = spec.fabric;
  if (spec.cabling) {
    auto listed = std::make_unique<ListedFabric>(spec, nodes_);
    listed_ = listed.get();
    fabric_ = std::move(listed);
    return;
  }
  if (!fabric.is_grid()) {
    const int nodes = std::min(nodes_, nodes_per_pod_);
    fabric_ = fabric.topology == Topology::dragonfly ? make_dragonfly(spec, nodes) : make_fat_tree(spec, nodes);
    return;
  }
  const int64_t points = int64_t{nodes_per_pod_} * (joins_devices_ ? node_.spec().devices : 1);
  shape_ = fabric.shape.empty() ? squarest_shape(checked_link_count(points), fabric.axes) : fabric.shape;
  wraps_ = fabric.topology == Topology::torus &&
           std::ranges::all_of(shape_, [&](int length) { return length % fabric.wrap_multiple == 0; });
  fabric_ = joins_devices_ ? make_grid(shape_, wraps_, network_.usable(), network_.latency)
                           : make_grid(shape_, wraps_, network_.usable() * node_.spec().nics / fabric.oversubscription,
                                       fabric.hop_latency);
}

// PCIe is a tier only where a route may end in it. Elsewhere it counts with the tier that it leads to.
void Cluster::name_tiers(const PlatformSpec& spec) {
  const auto add = [&](const LinkSpec& link) {
    tiers_.push_back(link.tier);
    return static_cast<int>(tiers_.size()) - 1;
  };
  const bool ends_in_pcie = node_.joins_devices_by_pcie() || (has_dead_links(spec.faults) && !node_.wires().empty());
  if (!joins_devices_ && spec.node.wiring != NodeWiring::pcie) add(spec.node.link);
  if (ends_in_pcie && !joins_devices_) pcie_tier_ = add(spec.node.pcie.link);
  fabric_tier_ = add(network_);
  if (ends_in_pcie && joins_devices_) pcie_tier_ = add(spec.node.pcie.link);
  dcn_tier_ = dcn_.exists() ? add(dcn_.link) : fabric_tier_;
  if (!ends_in_pcie) pcie_tier_ = joins_devices_ ? dcn_tier_ : fabric_tier_;
}

// A domain never spans two pods.
int Cluster::domain_of(int node) const {
  const int size = node_.spec().domain;
  if (size == 1) return node;
  if (listed_) return listed_->domain_of(node);
  return static_cast<int>(pod_of(node) * ceil_div(nodes_per_pod_, size)) + node % nodes_per_pod_ / size;
}

int Cluster::point_of(const End& end) const {
  const int node = end.node % nodes_per_pod_;
  return joins_devices_ ? node * node_.spec().devices + end.device : node;
}

int Cluster::nic_on_rail(int node, int rail) const {
  const auto damaged = damaged_.find(node);
  return damaged == damaged_.end() ? rail % fabric_ports_ : damaged->second.nics[rail % damaged->second.nics.size()];
}

void Cluster::describe(Machine& machine) const {
  machine.node = node_.outline();
  for (const auto& [node, degraded] : damaged_)
    if (degraded.outline != machine.node) machine.unlike_nodes.emplace(node, degraded.outline);
  machine.torus = shape_;
  machine.wraps = wraps_;
  for (Slot& slot : machine.slots) {
    slot.domain = domain_of(slot.node);
    slot.pod = pod_of(slot.node);
    if (!shape_.empty()) slot.position = point_of({slot.node, slot.device});
  }
}

std::vector<Rate> Cluster::capacities() const {
  std::vector<Rate> of_node;
  for (const Node::Wire& wire : node_.wires()) of_node.insert(of_node.end(), 2, wire.capacity);
  of_node.insert(of_node.end(), 2 * fabric_ports_, network_.usable());
  of_node.resize(links_per_node_, dcn_.link.usable());

  std::vector<Rate> rates;
  rates.reserve(first_of_pod(pods_));
  for (int node = 0; node < nodes_; ++node) rates.insert(rates.end(), of_node.begin(), of_node.end());
  for (int node = 0; listed_ && node < nodes_; ++node)
    for (int nic = 0; nic < fabric_ports_; ++nic)
      rates[cable(node, nic)] = rates[cable(node, nic) + 1] = cable_rate(node, nic);
  for (int pod = 0; pod < pods_; ++pod) {
    for (const Fabric::LinkGroup& links : fabric_->link_groups())
      rates.insert(rates.end(), links.count, links.capacity);
    rates.resize(first_of_pod(pod + 1), pod_rate());
  }
  return rates;
}

Link Cluster::link(ResourceId id) const {
  if (id < first_of_pod(0))
    return directed(node_link(static_cast<int>(id / links_per_node_), static_cast<int>(id % links_per_node_) / 2), id);
  const ResourceId index = id - first_of_pod(0);
  return pod_link(static_cast<int>(index / links_per_pod_), index % links_per_pod_);
}

Link Cluster::node_link(int node, int wire) const {
  const int port = wire - static_cast<int>(node_.wires().size());
  const int pod = pod_of(node);
  if (port < 0) {
    const Node::Wire& inner = node_.wires()[wire];
    Link link{part_name(node, inner.a), part_name(node, inner.b), inner.capacity, inner.latency,
              inner.is_pcie ? pcie_tier_ : 0};
    if (inner.is_pcie) link.kind = inner.joins_sockets ? LinkKind::between_sockets : LinkKind::pcie;
    return link;
  }
  if (port == fabric_ports_)
    return {part_name(node, node_.host_name()), fmt::format("pod{}.dcn", pod), dcn_.link.usable(),
            dcn_.link.latency / 2, dcn_tier_};
  Link link{part_name(node, node_.nic_name(port)), switch_name(pod, fabric_->leaf_of(node % nodes_per_pod_, port)),
            cable_rate(node, port), network_.latency / 2, fabric_tier_};
  link.is_dead = listed_ && !listed_->is_plugged(node, port);
  link.host = node_name(node);
  return link;
}

Link Cluster::pod_link(int pod, ResourceId index) const {
  if (index < fabric_->size()) {
    const Fabric::LinkGroup& links =
        *std::prev(std::ranges::upper_bound(fabric_->link_groups(), index, {}, &Fabric::LinkGroup::first));
    Fabric::Ends ends = fabric_->ends(index);
    for (ResourceId& pool : ends.pools)
      if (pool != no_link) pool += first_of_pod(pod);
    return {switch_name(pod, ends.from),
            switch_name(pod, ends.to),
            links.capacity,
            links.latency,
            fabric_tier_,
            ends.pools,
            links.is_pool,
            false,
            joins_devices_ ? LinkKind::plain : LinkKind::between_switches};
  }
  Link link{fmt::format("pod{}.dcn", pod), "dcn", pod_rate(), Seconds(), dcn_tier_};
  link.kind = LinkKind::between_switches;
  return directed(link, index - fabric_->size());
}

std::string Cluster::device_name(DeviceId device) const {
  return part_name(device / node_.spec().devices, node_.device_name(device % node_.spec().devices));
}

std::string Cluster::node_name(int node) const {
  return listed_ ? listed_->host_name(node) : "node" + std::to_string(node);
}

std::string Cluster::part_name(int node, const std::string& part) const {
  if (part == Node::switch_name && node_.spec().domain > 1) return fmt::format("domain{}.{}", domain_of(node), part);
  return node_name(node) + "." + part;
}

std::string Cluster::switch_name(int pod, Fabric::Switch fabric_switch) const {
  if (joins_devices_) return device_name(pod * nodes_per_pod_ * node_.spec().devices + fabric_switch.number);
  return (pods_ > 1 ? fmt::format("pod{}.", pod) : "") + fabric_->name(fabric_switch);
}

void Cluster::draw_route(DeviceId from, DeviceId to, int rail, int draw, Route& route) const {
  // Divisions are most of a route's cost, and the largest jobs have one device and one NIC a node.
  const int devices = node_.spec().devices;
  const auto end_at = [&](DeviceId id) { return devices > 1 ? End{id / devices, id % devices} : End{id, 0}; };
  const End source = end_at(from);
  const End target = end_at(to);
  const int pod = pod_of(source.node);
  route.resources.clear();
  route.latency = Seconds();
  route.tier = fabric_tier_;
  if (pod != pod_of(target.node)) return cross_dcn(source, target, route);
  if (joins_devices_) return cross_fabric(pod, point_of(source), point_of(target), 0, route);
  if (domain_of(source.node) == domain_of(target.node)) return cross_domain(source, target, route);

  const unsigned turn = source.node + source.device + target.node + target.device;
  const auto nic_at = [&](const End& end) {
    if (fabric_ports_ < 2) return 0;
    return rail == any_rail ? node_.own_nic(end.device, turn) : nic_on_rail(end.node, rail);
  };
  int in_nic = nic_at(target);
  int out_nic = pxn_ && rail == any_rail ? in_nic : nic_at(source);
  if (listed_) std::tie(out_nic, in_nic) = listed_->joined_nics(source.node, out_nic, target.node, in_nic);
  go_out(source.node, node_.to_nic(source.device, out_nic), route);
  route.resources.push_back(cable(source.node, out_nic));
  route.latency += network_.latency;
  if (!fabric_->link_groups().empty()) {
    const int first_node = pod * nodes_per_pod_;
    cross_fabric(pod, fabric_->leaf_of(source.node - first_node, out_nic).number,
                 fabric_->leaf_of(target.node - first_node, in_nic).number,
                 hashes_ ? flow_hash(seed_, from, to, rail, draw) : 0, route);
  }
  route.resources.push_back(cable(target.node, in_nic) + 1);
  come_in(target.node, node_.to_nic(target.device, in_nic), route);
}

inline void Cluster::go_out(int node, const Node::Path& path, Route& route) const {
  for (const ResourceId link : path.links) route.resources.push_back(first_of_node(node) + link);
  route.latency += path.latency;
}

inline void Cluster::come_in(int node, const Node::Path& path, Route& route) const {
  for (size_t i = path.links.size(); i > 0; --i)
    route.resources.push_back(first_of_node(node) + (path.links[i - 1] ^ 1));
  route.latency += path.latency;
}

void Cluster::cross_domain(const End& from, const End& to, Route& route) const {
  const NodeSpec& node = node_.spec();
  route.tier = 0;
  if (node.wiring != NodeWiring::hub) {
    const Node::Path& path = node_.between(from.device, to.device);
    if (path.over_pcie) route.tier = pcie_tier_;
    return go_out(from.node, path, route);
  }
  if (!node_.has_switch()) return;
  route.resources.push_back(first_of_node(from.node) + 2 * from.device);
  if (node.bus_bandwidth && from.node == to.node)
    for (const int direction : {0, 1})
      route.resources.push_back(first_of_node(from.node) + 2 * node.devices + direction);
  route.resources.push_back(first_of_node(to.node) + 2 * to.device + 1);
  route.latency = node.link.latency;
}

void Cluster::cross_fabric(int pod, int from_leaf, int to_leaf, uint64_t hash, Route& route) const {
  if (from_leaf == to_leaf) return;
  const size_t first = route.resources.size();
  fabric_->route(from_leaf, to_leaf, hash, route);
  for (size_t i = first; i < route.resources.size(); ++i) route.resources[i] += first_of_pod(pod);
}

void Cluster::cross_dcn(const End& from, const End& to, Route& route) const {
  const auto way_out_of = [&](int node) { return first_of_pod(pod_of(node)) + fabric_->size(); };
  go_out(from.node, node_.to_host(from.device), route);
  route.resources.insert(route.resources.end(), {cable(from.node, fabric_ports_), way_out_of(from.node),
                                                 way_out_of(to.node) + 1, cable(to.node, fabric_ports_) + 1});
  come_in(to.node, node_.to_host(to.device), route);
  route.latency += dcn_.link.latency;
  route.tier = dcn_tier_;
}

}  // namespace collsim

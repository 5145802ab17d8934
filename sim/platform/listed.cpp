#include "platform/listed.hpp"

#include <fmt/core.h>

#include "platform/faults.hpp"

namespace collsim {
namespace {

constexpr Count max_listed = 1 << 20;

}  // namespace

ListedNetwork::ListedNetwork(const PlatformSpec& spec, uint64_t seed) : seed_(seed) {
  for (const GraphSpec::Node& node : spec.graph.nodes) {
    if (devices_ + node.devices > max_listed)
      node.name.fail(fmt::format("a graph holds at most {} devices", max_listed));
    add_part(node.name, node.name.text, {devices_, devices_ + node.devices});
    for (int device = 0; device < node.devices; ++device, ++devices_) {
      const std::string name = fmt::format("{}.{}", node.name.text, device);
      add_part(node.name, name, {devices_, devices_ + 1});
      vertices_[node.devices == 1 ? node.name.text : name];
    }
  }
  for (const Value& name : spec.graph.switches) {
    add_part(name, name.text, {vertices_.size(), vertices_.size() + 1});
    vertices_[name.text];
  }
  for (const GraphSpec::Cable& cable : spec.graph.links) add_cable(cable, spec.network);
  if (tiers_.empty()) tiers_.push_back(spec.network.tier);

  router_.emplace(vertices_.size(), arcs_, Router::Goal::fewest_hops);
  for (const GraphSpec::Node& node : spec.graph.nodes)
    for (Range devices = part(node.name); !devices.empty(); ++devices.begin)
      if (!router_->reaches(static_cast<int>(devices.begin), 0))
        node.name.fail(
            fmt::format("no links lead from {} to {}", vertices_.names()[devices.begin], vertices_.names()[0]));

  std::vector<Arc> nominal = arcs_;
  for (Arc& arc : nominal)
    arc.capacity = has_dead_links(spec.faults) && is_dead(ListedNetwork::link(arc.link), spec.faults)
                       ? Rate()
                       : wires_[arc.link / 2].nominal;
  std::vector<Range> nodes;
  nodes.reserve(spec.graph.nodes.size());
  for (const GraphSpec::Node& node : spec.graph.nodes) nodes.push_back(part(node.name));
  nodes_.emplace(std::move(nodes), vertices_.size(), std::move(nominal));
}

void ListedNetwork::add_part(const Value& written, const std::string& name, Range vertices) {
  if (!parts_.emplace(name, vertices).second) written.fail(fmt::format("the name '{}' is used twice", name));
}

Range ListedNetwork::part(const Value& name) const {
  const auto found = parts_.find(name.text);
  if (found == parts_.end())
    name.fail(fmt::format("no node, device or switch is called '{}'; {}", name.text,
                          suggestion(name.text, vertices_.names())));
  return found->second;
}

void ListedNetwork::add_cable(const GraphSpec::Cable& cable, const LinkSpec& defaults) {
  const Value& written = cable.between[0];
  const Range one = part(cable.between[0]);
  const Range other = part(cable.between[1]);
  if (one == other && one.size() == 1) written.fail("a link needs two different ends");
  if (std::ssize(wires_) + one.size() * other.size() > max_listed)
    written.fail(fmt::format("a graph holds at most {} links", max_listed));

  const std::string tier = cable.tier.value_or(defaults.tier);
  if (std::ranges::count(tiers_, tier) == 0) tiers_.push_back(tier);
  const bool meets_switch = std::max(one.begin, other.begin) >= devices_;
  const Wire wire{cable.bandwidth.value_or(defaults.bandwidth),
                  cable.latency.value_or(defaults.latency / (meets_switch ? 2 : 1)),
                  static_cast<int>(std::ranges::find(tiers_, tier) - tiers_.begin())};
  if (wire.nominal == Rate()) written.fail("the link needs a 'bandwidth', since the platform has none");
  const Rate capacity = wire.nominal * cable.efficiency.value_or(defaults.efficiency);
  for (auto a = static_cast<int>(one.begin); a < one.end; ++a)
    for (auto b = static_cast<int>(other.begin); b < other.end; ++b) {
      if (a == b || (one == other && a > b)) continue;
      const auto link = static_cast<ResourceId>(arcs_.size());
      arcs_.insert(arcs_.end(), {{a, b, link, capacity}, {b, a, link + 1, capacity}});
      wires_.push_back(wire);
    }
}

std::vector<Rate> ListedNetwork::capacities() const {
  std::vector<Rate> rates(arcs_.size());
  std::ranges::transform(arcs_, rates.begin(), &Arc::capacity);
  return rates;
}

Link ListedNetwork::link(ResourceId id) const {
  const Arc& arc = arcs_[id];
  const Wire& wire = wires_[id / 2];
  return {vertices_.names()[arc.from], vertices_.names()[arc.to], arc.capacity, wire.latency, wire.tier};
}

void ListedNetwork::draw_route(DeviceId from, DeviceId to, int rail, int draw, Route& route) const {
  route.resources.clear();
  route.latency = Seconds();
  route.tier = 0;
  if (rail == any_rail || nodes_->node_of(from) == nodes_->node_of(to))
    router_->append_path(from, to, flow_hash(seed_, from, to, rail, draw), route.resources);
  else
    follow_rail(from, to, rail, draw, route.resources);
  for (const ResourceId id : route.resources) {
    route.latency += wires_[id / 2].latency;
    route.tier = std::max(route.tier, wires_[id / 2].tier);
  }
}

// Each end relays through the device that has the rail's NIC, unless the way there already leads outside.
void ListedNetwork::follow_rail(DeviceId from, DeviceId to, int rail, int draw, std::vector<ResourceId>& links) const {
  const uint64_t hash = flow_hash(seed_, nodes_->node_of(from), nodes_->node_of(to), any_rail, draw);
  const auto relay_of = [&](DeviceId device) {
    const DeviceId relay = nodes_->device_on_rail(device, rail);
    router_->append_path(device, relay, hash, links);
    const bool stays_inside = links.empty() || !nodes_->leads_outside(links[0]);
    links.clear();
    return stays_inside ? relay : device;
  };
  const DeviceId out = relay_of(from);
  const DeviceId in = relay_of(to);
  router_->append_path(from, out, hash, links);
  router_->append_path_in_turn(out, in, hash, rail, links);
  router_->append_path(in, to, hash, links);
}

void ListedNetwork::describe(Machine& machine, const PlatformSpec& spec) const {
  nodes_->describe(machine, {.gpu = spec.node.gpu,
                             .cpu = spec.node.cpu,
                             .multicast = spec.node.multicast,
                             .nic_rate = spec.network.bandwidth});
}

}  // namespace collsim

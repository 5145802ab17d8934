#include "platform/listed.hpp"

#include <fmt/core.h>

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
  router_->append_path(from, to, flow_hash(seed_, from, to, rail, draw), route.resources);
  for (const ResourceId id : route.resources) {
    route.latency += wires_[id / 2].latency;
    route.tier = std::max(route.tier, wires_[id / 2].tier);
  }
}

Rate ListedNetwork::narrowest(DeviceId from, DeviceId to) const {
  Route way;
  route(from, to, any_rail, way);
  Rate rate = unlimited;
  for (const ResourceId id : way.resources) rate = std::min(rate, wires_[id / 2].nominal);
  return rate;
}

NodeOutline ListedNetwork::outline(const PlatformSpec& spec) const {
  const GraphSpec::Node& largest = *std::ranges::max_element(spec.graph.nodes, {}, &GraphSpec::Node::devices);
  const Range inside = part(largest.name);
  const auto first = static_cast<DeviceId>(inside.begin);
  NodeOutline node{.devices = largest.devices, .gpu = spec.node.gpu, .cpu = spec.node.cpu};
  node.nearest_nics.assign(node.devices, {0});
  node.nic_rate = inside.size() == devices_ ? spec.network.bandwidth : narrowest(first, wrap(inside.end, devices_));
  for (const Arc& arc : arcs_) {
    if (!inside.contains(arc.from) || !inside.contains(arc.to)) continue;
    if (node.pair_rates.empty()) node.pair_rates.assign(node.devices, std::vector<Rate>(node.devices));
    node.pair_rates[arc.from - first][arc.to - first] += wires_[arc.link / 2].nominal;
  }
  if (node.devices > 1 && node.pair_rates.empty()) {
    node.port_rate = narrowest(first, first + 1);
    node.multicast = spec.node.multicast;
  }
  return node;
}

}  // namespace collsim

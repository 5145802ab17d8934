#include "platform/cluster.hpp"

#include <fmt/core.h>

namespace collsim {

Cluster::Cluster(const PlatformSpec& spec, int nodes)
    : node_(spec.node), network_(spec.network), nodes_(nodes), tiers_{node_.link.tier, network_.tier} {}

std::vector<Rate> Cluster::capacities() const {
  std::vector<Rate> rates;
  for (int node = 0; node < nodes_; ++node) {
    rates.insert(rates.end(), 2 * node_.devices, node_.link.usable());
    rates.insert(rates.end(), 2 * node_.nics, network_.usable());
  }
  return rates;
}

std::string Cluster::link_name(ResourceId link) const {
  const int node = static_cast<int>(link / 2) / ports_per_node();
  const int port = static_cast<int>(link / 2) % ports_per_node();
  const bool is_nic = port >= node_.devices;
  const std::string end =
      fmt::format("node{}.{}{}", node, is_nic ? "nic" : "dev", is_nic ? port - node_.devices : port);
  const std::string hub = is_nic ? "switch" : fmt::format("node{}.switch", node);
  return link % 2 == 0 ? end + " > " + hub : hub + " > " + end;
}

void Cluster::route(DeviceId from, DeviceId to, int rail, Route& route) const {
  const bool inside = from / node_.devices == to / node_.devices;
  const auto uplink_of = [&](DeviceId device) {
    const int local = device % node_.devices;
    const int nic = rail == any_rail ? nearest_nic(local) : rail % node_.nics;
    return uplink(device / node_.devices, inside ? local : node_.devices + nic);
  };
  route.resources = {uplink_of(from), uplink_of(to) + 1};
  route.latency = inside ? node_.link.latency : network_.latency;
  route.tier = inside ? 0 : 1;
}

}  // namespace collsim

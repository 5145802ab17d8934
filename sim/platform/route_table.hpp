#pragma once

#include "platform/network.hpp"

namespace collsim {

/// A machine that another program routes: its hosts, its links, and the route of every ordered pair.
struct RouteTable {
  std::vector<std::string> hosts;
  std::vector<Link> links;
  std::vector<uint32_t> starts{0};  ///< of each pair's route in `steps`, by from x hosts + to; then the end
  std::vector<ResourceId> steps;
  std::vector<Seconds> latencies;  ///< by pair
};

class TableNetwork : public Network {
 public:
  TableNetwork(RouteTable table, const std::string& tier) : table_(std::move(table)), tiers_{tier} {}

  std::vector<Rate> capacities() const override {
    std::vector<Rate> rates;
    rates.reserve(table_.links.size());
    for (const Link& each : table_.links) rates.push_back(each.capacity);
    return rates;
  }
  Link link(ResourceId id) const override { return table_.links[id]; }
  std::string device_name(DeviceId device) const override { return table_.hosts[device]; }
  const std::vector<std::string>& tiers() const override { return tiers_; }

  void draw_route(DeviceId from, DeviceId to, int /*rail*/, int /*draw*/, Route& route) const override {
    const size_t pair = from * table_.hosts.size() + to;
    route.resources.assign(table_.steps.begin() + table_.starts[pair], table_.steps.begin() + table_.starts[pair + 1]);
    route.latency = table_.latencies[pair];
    route.tier = 0;
  }

 private:
  RouteTable table_;
  std::vector<std::string> tiers_;
};

}  // namespace collsim

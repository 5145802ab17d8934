#pragma once

#include "platform/network.hpp"

namespace collsim {

/// A machine that another program routes: its hosts, its links, and the routes of every ordered pair.
struct RouteTable {
  std::vector<std::string> hosts;
  std::vector<std::string> tiers;
  std::vector<Link> links;
  std::vector<ResourceId> fat_pipes;  ///< the links that flows do not share, ascending; each is on one route
  std::vector<ResourceId> nics;       ///< the links that are known to be a NIC's, ascending
  int rails = 0;                      ///< each pair has its own route, and then one for each rail
  std::vector<uint32_t> starts{0};    ///< of each route in `steps`, pair by pair (from x hosts + to); then the end
  std::vector<ResourceId> steps;
  std::vector<Seconds> latencies;  ///< by route
};

/// The cores of a host share its routes, but each pair of cores has its own copy of a fat pipe.
class TableNetwork : public Network {
 public:
  /// A device's number is its core x `stride` + its host. Throws JobDoesNotFit.
  TableNetwork(RouteTable table, int stride, int cores);

  std::vector<Rate> capacities() const override;
  Link link(ResourceId id) const override { return table_.links[original(id)]; }
  std::string device_name(DeviceId device) const override;
  const std::vector<std::string>& tiers() const override { return table_.tiers; }
  void draw_route(DeviceId from, DeviceId to, int rail, int draw, Route& route) const override;
  bool is_nic_link(ResourceId id) const override { return std::ranges::binary_search(table_.nics, original(id)); }

 private:
  ResourceId original(ResourceId id) const;

  RouteTable table_;
  int stride_;
  int cores_;
};

}  // namespace collsim

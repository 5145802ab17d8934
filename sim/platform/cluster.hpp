#pragma once

#include "platform/network.hpp"
#include "platform/spec.hpp"

namespace collsim {

/// Equal nodes on one non-blocking switch. The devices of a node meet at a switch of their own, and share its NICs.
class Cluster : public Network {
 public:
  Cluster(const PlatformSpec& spec, int nodes);

  std::vector<Rate> capacities() const override;
  std::string link_name(ResourceId link) const override;
  const std::vector<std::string>& tiers() const override { return tiers_; }
  void route(DeviceId from, DeviceId to, int rail, Route& route) const override;

  int nearest_nic(int device) const { return device * node_.nics / node_.devices; }

 private:
  int ports_per_node() const { return node_.devices + node_.nics; }
  ResourceId uplink(int node, int port) const { return 2 * (node * ports_per_node() + port); }

  NodeSpec node_;
  LinkSpec network_;
  int nodes_;
  std::vector<std::string> tiers_;
};

}  // namespace collsim

#pragma once

#include <string>
#include <vector>

#include "core/units.hpp"

namespace collsim {

/// Something that flows share: one direction of a link, or a part of a device.
using ResourceId = uint32_t;
/// A device's number across the machine.
using DeviceId = int32_t;

constexpr int any_rail = -1;

struct Route {
  std::vector<ResourceId> resources;  ///< in the order crossed
  Seconds latency;
  int tier = 0;  ///< the outermost that it reaches; an index into Network::tiers()
};

/// The links of a machine, and the way from one device to another.
class Network {
 public:
  virtual ~Network() = default;

  /// The usable rate of each direction of each link, by ResourceId.
  virtual std::vector<Rate> capacities() const = 0;
  /// "node3.nic0 > leaf1"
  virtual std::string link_name(ResourceId link) const = 0;
  /// Innermost first: "nvlink", "infiniband".
  virtual const std::vector<std::string>& tiers() const = 0;
  /// Overwrites `route`. Between nodes, `rail` names the NIC to use at both ends; with any_rail each end uses its own.
  virtual void route(DeviceId from, DeviceId to, int rail, Route& route) const = 0;
};

}  // namespace collsim

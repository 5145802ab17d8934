#pragma once

#include "platform/route_table.hpp"
#include "platform/spec.hpp"

namespace collsim {

/// The machine in a SimGrid file. Each host is a node, with a device for each core. In a file that collsim exported,
/// each host is one device, and the file says which of them share a node.
struct ForeignMachine {
  struct Host {
    int cores = 1;
    double compute_speed = 1;  ///< as shares of the platform's device rates
    double memory_speed = 1;
    int node = 0;  ///< it holds that node's devices from `first_device` on
    int first_device = 0;
  };

  std::vector<Host> hosts;
  std::optional<Machine> exported;  ///< with a slot for each host
  /// With `loopback`, also the route from each host that has several cores to itself.
  std::function<RouteTable(int hosts, bool loopback)> routes_among_first;

  /// Sets each host's `node` and `first_device`.
  void group_hosts();
  std::vector<int> node_sizes() const;
  const Host& host_of(DeviceId device) const { return hosts[device % hosts.size()]; }
};

/// A job on such a machine.
struct ForeignJob {
  Machine machine;
  std::vector<DeviceId> devices;  ///< by rank
  std::unique_ptr<Network> network;
};

/// `slots` are as place_ranks() gives them. Throws JobDoesNotFit, or another InputError.
ForeignJob foreign_job(const PlatformSpec& spec, const std::vector<Slot>& slots);

/// What to tell whoever runs that job on the spec's SimGrid file; nothing if it has none.
std::vector<std::string> foreign_warnings(const PlatformSpec& spec, const Machine& job);

}  // namespace collsim

#pragma once

#include "platform/network.hpp"
#include "platform/spec.hpp"

namespace collsim {

/// The inside of every node of a cluster: its wires, and tables of the paths along them.
/// Link 2w runs along wire w from `a` to `b`, and link 2w + 1 runs back.
class Node {
 public:
  struct Wire {
    std::string a;
    std::string b;
    Rate capacity;
    Seconds latency;
    bool is_pcie = false;
    bool joins_sockets = false;
  };

  struct Path {
    std::vector<ResourceId> links;
    Seconds latency;
    bool over_pcie = false;
  };

  /// What a library finds of a node whose links are not all alive.
  struct Degraded {
    NodeOutline outline;    ///< it numbers the NICs as `nics` lists them
    std::vector<int> nics;  ///< that work; the last ones take the places of the dead, so that the rest keep their rails
  };

  static constexpr const char* switch_name = "switch";

  Node(NodeSpec spec, Rate nic_rate);

  const NodeSpec& spec() const { return spec_; }
  const NodeOutline& outline() const { return outline_; }
  const std::vector<Wire>& wires() const { return wires_; }
  std::string device_name(int device) const;
  std::string nic_name(int nic) const;
  /// The part that holds the node's port to the DCN.
  std::string host_name() const { return is_bare() ? nic_name(0) : "cpu0"; }

  /// On a switch, a device's port is the wire of its own number, and the bus, if any, comes next.
  bool has_switch() const { return spec_.wiring == NodeWiring::hub && (spec_.devices > 1 || spec_.domain > 1); }
  /// Only for a mesh, or for PCIe alone.
  const Path& between(int from, int to) const { return between_[from * spec_.devices + to]; }
  bool joins_devices_by_pcie() const;
  /// A device that is not among the nearest to the NIC goes through one that is.
  const Path& to_nic(int device, int nic) const { return to_nic_[device * spec_.nics + nic]; }
  const Path& to_host(int device) const { return to_host_[device]; }
  /// A device with several NICs of its own takes them in `turn`.
  int own_nic(int device, unsigned turn) const { return own_nics_[device][turn % own_nics_[device].size()]; }
  /// `dead` has an entry for each wire, then one for each NIC's cable.
  Degraded degraded(const std::vector<bool>& dead) const;

 private:
  class Paths;

  /// One device, one NIC and no PCIe are a single part, which keeps a million of them cheap.
  bool is_bare() const;
  void wire_devices();
  void wire_pcie(Rate nic_rate);
  void find_ways_between(const Paths& direct, const Paths& pcie);
  void find_nearest_nics(const Paths& pcie);
  void deal_nics();
  void relay_to_far_nics();

  NodeSpec spec_;
  NodeOutline outline_;
  std::vector<Wire> wires_;
  std::vector<Path> between_;
  std::vector<Path> to_nic_;
  std::vector<Path> to_host_;
  std::vector<std::vector<int>> own_nics_;
};

}  // namespace collsim

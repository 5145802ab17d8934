#pragma once

#include "platform/graph.hpp"
#include "platform/machine.hpp"

namespace collsim {

/// What a library would discover in the nodes of a graph, which marks neither NICs nor a node's own switches.
///
/// A link leads outside if it goes from a device to another node's, or to a switch from which switches alone lead to
/// one. A device's fastest such links are its NICs.
class ListedNodes {
 public:
  /// The first vertices are the devices, and `nodes` divides them. `arcs` is by link, with nominal rates; 0 if dead.
  ListedNodes(std::vector<Range> nodes, int vertices, std::vector<Arc> arcs);

  int node_of(DeviceId device) const { return node_of_[device]; }
  bool leads_outside(ResourceId link) const { return leads_outside_[link]; }
  /// The device of the same node that has the rail's NIC.
  DeviceId device_on_rail(DeviceId device, int rail) const;

  /// Fills in the outlines of the nodes that have slots. `stated` has what the platform's keys say of every node.
  void describe(Machine& machine, const NodeOutline& stated) const;

 private:
  bool is_device(int vertex) const { return vertex < std::ssize(node_of_); }
  void find_ways_outside();
  void find_nics();
  Rate nic_rate(int node) const;
  NodeOutline outline(int node, NodeOutline stated) const;

  std::vector<Range> nodes_;
  int vertices_;
  std::vector<Arc> arcs_;
  std::vector<int> node_of_;                      ///< by device
  std::vector<std::vector<ResourceId>> leaving_;  ///< by device: its links
  std::vector<bool> leads_outside_;               ///< by link
  std::vector<std::vector<ResourceId>> nics_;     ///< by node, then by rail
};

}  // namespace collsim

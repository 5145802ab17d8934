#pragma once

#include "platform/graph.hpp"
#include "platform/listed_nodes.hpp"
#include "platform/spec.hpp"
#include "platform/vertices.hpp"

namespace collsim {

/// A machine that its file lists part by part. A route has the fewest links, and among those the fastest; a hash
/// chooses among the rest. Devices forward as switches do. A rail names a NIC of each node.
class ListedNetwork : public Network {
 public:
  /// Throws InputError on a name that is unknown or repeated, and on a device that no link reaches.
  ListedNetwork(const PlatformSpec& spec, uint64_t seed);

  std::vector<Rate> capacities() const override;
  Link link(ResourceId id) const override;
  std::string device_name(DeviceId device) const override { return vertices_.names()[device]; }
  const std::vector<std::string>& tiers() const override { return tiers_; }
  void draw_route(DeviceId from, DeviceId to, int rail, int draw, Route& route) const override;
  bool is_nic_link(ResourceId id) const override { return nodes_->leads_outside(id) || nodes_->leads_outside(id ^ 1); }

  /// Fills in the outlines of the nodes that have slots.
  void describe(Machine& machine, const PlatformSpec& spec) const;

 private:
  struct Wire {
    Rate nominal;
    Seconds latency;
    int tier = 0;
  };

  void add_part(const Value& written, const std::string& name, Range vertices);
  Range part(const Value& name) const;
  void add_cable(const GraphSpec::Cable& cable, const LinkSpec& defaults);
  void follow_rail(DeviceId from, DeviceId to, int rail, int draw, std::vector<ResourceId>& links) const;

  uint64_t seed_;
  Vertices vertices_;  ///< the devices first
  int devices_ = 0;
  std::unordered_map<std::string, Range> parts_;
  std::vector<Arc> arcs_;    ///< by link
  std::vector<Wire> wires_;  ///< one for each two links
  std::vector<std::string> tiers_;
  std::optional<Router> router_;
  std::optional<ListedNodes> nodes_;
};

}  // namespace collsim

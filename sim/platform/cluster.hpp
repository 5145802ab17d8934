#pragma once

#include "platform/fabric/listed_fabric.hpp"
#include "platform/node.hpp"

namespace collsim {

/// Equal nodes in equal pods. A fabric joins the nodes of a pod, and a DCN joins the pods through their hosts.
///
/// Links are numbered node by node (its wires, its NICs' cables, its DCN cable), then pod by pod (its fabric, its way
/// to the other pods). Outside the fabric, even links lead outward, and odd ones back.
class Cluster : public Network {
 public:
  /// Throws JobDoesNotFit.
  Cluster(const PlatformSpec& spec, const NodeSpec& node, int nodes, uint64_t seed);

  std::vector<Rate> capacities() const override;
  Link link(ResourceId id) const override;
  std::string device_name(DeviceId device) const override;
  const std::vector<std::string>& tiers() const override { return tiers_; }
  void draw_route(DeviceId from, DeviceId to, int rail, int draw, Route& route) const override;
  bool is_nic_link(ResourceId id) const override {
    return id < first_of_pod(0) && id % links_per_node_ >= first_cable_;
  }

  /// Fills in the rest from the slots' nodes and devices.
  void describe(Machine& machine) const;

 private:
  struct End {
    int node = 0;
    int device = 0;
  };

  void divide_into_pods(const PlatformSpec& spec);
  void build_fabric(const PlatformSpec& spec);
  void name_tiers(const PlatformSpec& spec);
  void find_damaged_nodes(const std::vector<Fault>& faults);

  ResourceId first_of_node(int node) const { return node * links_per_node_; }
  ResourceId first_of_pod(int pod) const { return first_of_node(nodes_) + pod * links_per_pod_; }
  ResourceId cable(int node, int port) const { return first_of_node(node) + first_cable_ + 2 * port; }
  int pod_of(int node) const { return pods_ == 1 ? 0 : node / nodes_per_pod_; }
  int domain_of(int node) const;
  int point_of(const End& end) const;
  int nic_on_rail(int node, int rail) const;
  Rate cable_rate(int node, int nic) const { return listed_ ? listed_->cable_rate(node, nic) : network_.usable(); }
  Rate pod_rate() const { return dcn_.link.usable() * nodes_per_pod_ / dcn_.oversubscription; }

  Link node_link(int node, int wire) const;
  Link pod_link(int pod, ResourceId index) const;
  std::string node_name(int node) const;
  std::string part_name(int node, const std::string& part) const;
  std::string switch_name(int pod, Fabric::Switch fabric_switch) const;

  void go_out(int node, const Node::Path& path, Route& route) const;
  void come_in(int node, const Node::Path& path, Route& route) const;
  void cross_domain(const End& from, const End& to, Route& route) const;
  void cross_fabric(int pod, int from_leaf, int to_leaf, uint64_t hash, Route& route) const;
  void cross_dcn(const End& from, const End& to, Route& route) const;

  Node node_;
  LinkSpec network_;
  DcnSpec dcn_;
  bool joins_devices_;  ///< the fabric does, so that there are no NICs on the way
  bool hashes_;
  bool pxn_;
  uint64_t seed_;
  int nodes_;
  int nodes_per_pod_ = 1;
  int pods_ = 1;
  std::vector<int> shape_;
  bool wraps_ = false;
  std::unique_ptr<Fabric> fabric_;
  const ListedFabric* listed_ = nullptr;  ///< the same, if it is one
  int fabric_ports_ = 0;                  ///< of a node; its DCN port comes next
  ResourceId first_cable_ = 0;
  ResourceId links_per_node_ = 0;
  ResourceId links_per_pod_ = 0;
  std::vector<std::string> tiers_;
  int pcie_tier_ = 0;
  int fabric_tier_ = 0;
  int dcn_tier_ = 0;
  std::map<int, Node::Degraded> damaged_;  ///< by node
};

}  // namespace collsim

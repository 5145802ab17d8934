#pragma once

#include "platform/cabling.hpp"
#include "platform/fabric/fabric.hpp"
#include "platform/fabric/hop_router.hpp"

namespace collsim {

/// The part of a listed fabric that a job uses: the switches on the shortest paths between its hosts.
///
/// A route has the fewest cables, whatever their rates. Under hashing it takes one such path. Under spreading it goes
/// from one group of switches to the next (see switch_groups.hpp), over the pool of all cables between the two.
class ListedFabric : public Fabric {
 public:
  /// Throws JobDoesNotFit if no cables join the job's hosts.
  ListedFabric(const PlatformSpec& spec, int nodes);

  Switch leaf_of(int node, int nic) const override { return {.number = port(node, nic).leaf}; }
  void route(int from, int to, uint64_t hash, Route& route) const override;
  Ends ends(ResourceId link) const override;
  std::string name(Switch named) const override;

  const std::string& host_name(int node) const { return cabling_->hosts.names()[cabling_->allocation[node]]; }
  int domain_of(int node) const { return domains_[node]; }
  bool is_plugged(int node, int nic) const { return port(node, nic).leaf != Cabling::unplugged; }
  Rate cable_rate(int node, int nic) const;
  /// Those two NICs if cables lead from one to the other, and otherwise the next two that are so joined.
  std::pair<int, int> joined_nics(int from, int out_nic, int to, int in_nic) const;

 private:
  const Cabling::Port& port(int node, int nic) const { return cabling_->ports[cabling_->allocation[node]][nic]; }
  std::vector<Arc> add_cables(const std::vector<int>& leaves, bool keeps_all);
  std::vector<Arc> add_pools_of(const std::vector<Arc>& cables, const std::vector<int>& leaves);

  std::shared_ptr<const Cabling> cabling_;
  LinkSpec network_;
  Seconds hop_latency_;
  std::vector<int> domains_;       ///< by node, numbered as the job meets them
  std::vector<Arc> arcs_;          ///< by link; the ends of a pool count on from the switches, into `pool_ends_`
  std::vector<ResourceId> pools_;  ///< by link
  std::vector<std::string> pool_ends_;
  std::optional<HopRouter> router_;
};

}  // namespace collsim

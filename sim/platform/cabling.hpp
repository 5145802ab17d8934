#pragma once

#include "platform/graph.hpp"
#include "platform/spec.hpp"
#include "platform/vertices.hpp"

namespace collsim {

constexpr int64_t max_listed_cables = 1 << 21;

/// The hosts, switches and cables of a listed fabric, with its host lists expanded. Rates are nominal.
struct Cabling {
  static constexpr int unplugged = -1;

  struct Port {
    int leaf = unplugged;
    Rate bandwidth;
  };

  /// Parallel cables between two switches.
  struct Trunk {
    int a = 0;
    int b = 0;
    int count = 1;
    Rate bandwidth;  ///< of each
  };

  Vertices hosts;
  Vertices switches;
  std::vector<std::vector<Port>> ports;  ///< by host and NIC
  std::vector<Trunk> trunks;
  std::vector<int> domains;     ///< by host
  std::vector<int> components;  ///< by switch; two switches have the same if cables lead from one to the other
  /// The hosts that a job's nodes take in turn: those of `nodelist`, or else all that are not dead.
  std::vector<int> allocation;

  /// Both directions of each trunk, with its number as their link.
  std::vector<Arc> trunk_arcs() const;
  /// How many of the allocation's first hosts have NICs in one component.
  int joined_hosts() const;
  /// The `faults` without those of the hosts that a job of this size leaves out.
  std::vector<Fault> faults_of_job(std::vector<Fault> faults, int nodes) const;
};

/// Throws an InputError that points at the entry at fault.
Cabling read_cabling(const PlatformSpec& spec);

}  // namespace collsim

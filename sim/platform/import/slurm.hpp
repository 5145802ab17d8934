#pragma once

#include "platform/import/fabric_inventory.hpp"

namespace collsim {

/// One of Slurm's topologies: a tree of switches, or blocks, or rings and toruses.
struct SlurmTopology : Remarks {
  /// A switch, a block or a ring.
  struct Unit {
    Value name;
    std::optional<Value> nodes;
    std::optional<Value> children;
  };

  using Point = std::array<int, 3>;

  /// A box of a torus. Its nodes are counted with x fastest.
  struct Region {
    Point anchor{};
    Point dims{};
    Value nodes;
  };

  struct Torus {
    Point dims{};
    std::vector<Region> regions;
  };

  Location where;
  std::vector<Unit> switches;
  std::vector<Unit> blocks;
  std::vector<Value> block_sizes;
  std::vector<Unit> rings;
  std::vector<Torus> toruses;
};

/// Each throws an InputError that points into the file at `path`.
SlurmTopology read_slurm_conf(const std::string& text, const std::string& path);
/// The topology of that `name`, or else the cluster's default.
SlurmTopology read_slurm_yaml(const std::string& text, const std::string& path, const std::optional<Value>& name);
FabricInventory fabric_of(const SlurmTopology& topology, const BasePlatform& base);

}  // namespace collsim

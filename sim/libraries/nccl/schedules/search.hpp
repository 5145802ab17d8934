#pragma once

#include <vector>

#include "algorithms/algorithm.hpp"
#include "libraries/nccl/software.hpp"

namespace collsim::nccl {

constexpr int most_channels = 64;

/// How a GPU reaches a NIC, from the best way to the worst.
enum class NicPath {
  pcie_switch,
  grace,  ///< through its own Grace CPU
  relay,  ///< over NVLink to a GPU that is near the NIC: PXN
  cpu,
};

/// Equal paths through a node, and the rate that NCCL plans for each, in GB/s as its tables have them.
struct Packing {
  int paths = 0;
  double intra = 0;
  double inter = 0;
  NicPath worst_nic_path = NicPath::pcie_switch;
};

/// A NIC in use, and the GPU at which a path enters through it.
struct Entry {
  int gpu = 0;  ///< an index into the node's ranks
  int nic = 0;
};

/// The ranks of one node, in ascending order. As for NCCL, an NVLink domain of several nodes counts as one.
struct Node {
  std::vector<Rank> ranks;
  std::vector<Entry> entries;
};

/// Of the direct links between the node's ranks; empty without a mesh.
std::vector<std::vector<Rate>> pair_rates_of(const Node& node, const Machine& machine);

/// What NCCL's topology search finds for a communicator. It counts only the GPUs in use.
struct Search {
  explicit Search(const Machine& machine, const NcclSetup& nccl = {});
  explicit Search(const Problem& problem);

  int node_count() const { return static_cast<int>(nodes.size()); }

  NcclSetup setup;
  std::vector<Node> nodes;
  int gpus = 0;  ///< of the fullest node
  Gpu generation = Gpu::ampere;
  bool has_nvlink = false;
  Packing ring;
  Packing tree;
  Packing nvls;             ///< its paths are the heads; none where the switch cannot reduce
  bool plain_tree = false;  ///< whether both child nodes attach to the first GPU
  int channels = 0;
  int nvls_channels = 0;
};

}  // namespace collsim::nccl

#pragma once

#include <vector>

#include "algorithms/algorithm.hpp"
#include "libraries/nccl/software.hpp"

namespace collsim::nccl {

/// Of any implementation; a search has its own limit.
constexpr int most_channels = 128;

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
  /// By path, as indices into `ranks`, if the library has them built in and so does not search.
  std::vector<std::vector<int>> orders;
};

/// Of the direct links between the node's ranks; empty without a mesh.
std::vector<std::vector<Rate>> pair_rates_of(const Node& node, const Machine& machine);

/// Whether a link joins each pair of those directly.
bool is_full_mesh(const std::vector<std::vector<Rate>>& pair_rates);

/// What NCCL's topology search finds for a communicator. It counts only the GPUs in use.
struct Search {
  explicit Search(const Machine& machine, const NcclSetup& nccl = {});
  explicit Search(const Problem& problem);

  int node_count() const { return static_cast<int>(nodes.size()); }
  /// Sets `channels` to that many, within the setup's bounds and `channel_limit`.
  void set_channels(int wanted);

  NcclSetup setup;
  std::vector<Node> nodes;
  int gpus = 0;                  ///< of the fullest node
  Gpu generation = Gpu::ampere;  ///< NVIDIA's, by which the search plans
  bool has_nvlink = false;
  Packing ring;
  Packing tree;
  Packing nvls;     ///< its paths are the heads; none where the switch cannot reduce
  Packing collnet;  ///< likewise for CollNet's direct algorithm; none without SHARP or a switch in the node
  bool has_collnet = false;
  bool has_pat = false;
  bool has_symmetric_kernels = false;
  bool plain_tree = false;  ///< whether both child nodes attach to the first GPU
  int channels = 0;
  int nvls_channels = 0;
  bool shrinks_tree_chunks = setup.release <= 18;  ///< so that a deep Simple tree fills sooner
  int channel_limit = 64;
  int block_threads = nccl_block_threads;
  Bytes ll_slot = 32_KiB;  ///< the payload of one slot of LL's FIFO
};

}  // namespace collsim::nccl

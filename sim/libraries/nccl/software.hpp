#pragma once

#include "platform/software.hpp"

namespace collsim {

/// A channel's rate is that of a block of this many threads.
constexpr int nccl_block_threads = 512;
/// What such a block handles at once under LL and under LL128, and so passes on without waiting for more.
inline constexpr std::array nccl_batches{4_KiB, 38'400_B};

/// Up to this many GPUs, the search for rings through a mesh tries every order.
constexpr int largest_mesh_tried_in_full = 8;

/// What a slice costs under one of NCCL's protocols, beyond its route's own latency and rates.
struct ProtocolCosts {
  Seconds node_latency;
  Seconds network_latency;
  Seconds slice_overhead;
  Rate channel_rate = unlimited;  ///< of payload, through one thread block
  Rate network_rate = unlimited;  ///< of payload, through one connection of the proxy
  double efficiency = 1;          ///< of the links within a domain, beyond the protocol's flags
};

/// A plugin that chooses before NCCL's cost model does.
enum class NcclTuner { none, aws };
constexpr auto names_of(NcclTuner /*tag*/) { return std::array{"none", "aws"}; }

/// What sways NCCL's choices, as opposed to the time that they take.
struct NcclSetup {
  int release = 30;  ///< of NCCL 2
  bool cross_nic = true;
  Seconds declared_latency;
  bool prefer_cross_nic = false;
  bool nvls = true;
  bool pxn = true;
  int min_channels = 0;  ///< 0 if unset, like the next
  int max_channels = 0;
  NcclTuner tuner = NcclTuner::none;
  bool symmetric = false;  ///< whether the buffers are registered as symmetric windows
  bool msccl = true;

  /// Whether a GPU may send through a NIC that is nearer to another.
  bool relays() const { return pxn && release >= 12; }
};

struct NcclSoftware : Software {
  NcclSetup setup;
  int gpus_per_thread = 1;
  Seconds launch_time;
  Seconds launch_time_per_channel;
  Seconds launch_time_per_peer;
  Seconds proxy_time_per_peer;
  Seconds message_overhead;
  Seconds rendezvous_latency;
  Seconds rendezvous_gap;
  Seconds far_nic_gap;
  ProtocolCosts ll;
  ProtocolCosts ll128;
  ProtocolCosts simple;
  ProtocolCosts nvls;
  ProtocolCosts symmetric;

  void declare(Keys& keys) override;
};

}  // namespace collsim

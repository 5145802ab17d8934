#pragma once

#include <array>
#include <optional>

#include "core/keys.hpp"

namespace collsim {

enum class Library { mpich, openmpi, nccl, nvshmem };
constexpr auto names_of(Library /*tag*/) { return std::array{"mpich", "openmpi", "nccl", "nvshmem"}; }

/// What one library's software costs on a machine.
struct Software {
  Seconds call_overhead;
  Seconds send_overhead;
  Seconds receive_overhead;
  /// Unset, every message waits for its receiver, but without the cost of a handshake: the textbook's model.
  std::optional<Bytes> eager_limit;
};

/// What a hop costs under one of NCCL's protocols, beyond the route's own latency and rates.
struct ProtocolCosts {
  Seconds node_latency;
  Seconds network_latency;
  Rate channel_rate = unlimited;  ///< of payload, through one thread block
  double efficiency = 1;          ///< beyond the protocol's flags
};

struct NcclSoftware : Software {
  ProtocolCosts ll;
  ProtocolCosts ll128;
  ProtocolCosts simple;
  ProtocolCosts nvls;
  Seconds declared_latency;
};

struct NvshmemSoftware : Software {
  Rate thread_rate = unlimited;
  Rate warp_rate = unlimited;
  Rate block_rate = unlimited;
  Seconds proxy_overhead;
  Seconds proxy_latency;
};

/// The `software` section of a platform.
struct SoftwareStack {
  Software mpi;
  NcclSoftware nccl;
  NvshmemSoftware nvshmem;
  double delay_scale = 1;  ///< multiplies every overhead and latency, the routes' too

  const Software& of(Library library) const;
  void declare(Keys& keys);
};

}  // namespace collsim

#pragma once

#include <optional>

#include "core/keys.hpp"
#include "schedule/call.hpp"

namespace collsim {

/// What one library's software costs on a machine.
struct Software {
  Seconds call_overhead;
  Seconds send_overhead;
  Seconds receive_overhead;
  /// Unset, every message waits for its receiver, but without the cost of a handshake: the textbook's model.
  std::optional<Bytes> eager_limit;

  void declare_overheads(Keys& keys, const std::string& section);
};

/// Speeds up work on buffers that it holds from the call before.
struct Cache {
  Bytes size;
  double speedup = 1;

  /// Multiplies the time of that work. A cyclic sweep evicts what it needs next, so nothing is left at twice the size.
  double time_factor(const Call& call, double sharers = 1) const;
};

struct MpiSoftware : Software {
  Bytes inline_limit = 128_B;
  Seconds fetch_latency;
  Rate eager_rate = unlimited;
  Bytes fragment = 8_KiB;
  Seconds rendezvous_overhead;
  int rails = 1;
  std::optional<Bytes> exchange_window;
  Rate network_rate = unlimited;

  // For buffers in host memory. A GPU machine's own figures are those of device memory.
  std::optional<Seconds> latency;
  std::optional<Seconds> node_latency;
  Rate node_rate = unlimited;
  std::optional<Rate> copy_rate;
  std::optional<Rate> reduce_rate;
  Cache cache;  ///< of a node
  Bytes mmap_threshold = 32_MiB;
  Rate touch_rate = unlimited;

  bool gpu_buffers = false;
  Seconds staging_overhead;
  Rate staging_rate = unlimited;

  /// What holds for a call of that collective: with GPU buffers, only a reduction goes through the host.
  MpiSoftware applied_to(Collective collective) const;
  /// For moving the call's buffers to the host and back, if it does. `delay_scale` multiplies the overhead.
  Seconds staging_time(const Call& call, double delay_scale) const;
  void declare(Keys& keys);
};

struct NvshmemSoftware : Software {
  Rate thread_rate = unlimited;
  Rate warp_rate = unlimited;
  Rate block_rate = unlimited;
  double pack_efficiency = 1;
  Cache cache;
  Seconds fence_overhead;
  Seconds proxy_overhead;
  Seconds proxy_latency;
  bool ordered = true;

  /// How fast that many threads copy together.
  Rate rate_of(int threads) const;
  void declare(Keys& keys);
};

}  // namespace collsim

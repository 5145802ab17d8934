#pragma once

#include "libraries/release.hpp"
#include "platform/software.hpp"

namespace collsim {

/// The `software.mpi` section of a platform, and Open MPI's release.
struct MpiSoftware : Software {
  Bytes inline_limit = 128_B;
  Seconds fetch_latency;
  Rate eager_rate = unlimited;
  Bytes fragment = 8_KiB;
  Seconds rendezvous_overhead;
  int rails = 1;
  std::optional<Bytes> exchange_window;
  Rate network_rate = unlimited;
  Seconds piece_overhead;

  // For buffers in host memory. A GPU machine's own figures are those of device memory.
  std::optional<Seconds> latency;
  std::optional<Seconds> node_latency;
  Rate node_rate = unlimited;
  std::optional<Rate> copy_rate;
  std::optional<Rate> reduce_rate;
  Rate memory_bandwidth = unlimited;  ///< of a node
  Cache cache;                        ///< of a node
  Bytes mmap_threshold = 32_MiB;
  Rate touch_rate = unlimited;

  bool gpu_buffers = false;
  Seconds gpu_overhead;
  Rate gpu_rate = unlimited;
  Rate gpu_read_rate = unlimited;
  Seconds staging_overhead;
  Rate staging_rate = unlimited;

  Release openmpi_release{4, 1};

  /// What holds for a call of that collective: with GPU buffers, only a reduction goes through the host.
  MpiSoftware applied_to(Collective collective) const;
  /// For moving the call's buffers to the host and back, if it does. `delay_scale` multiplies the overhead.
  Seconds staging_time(const Call& call, double delay_scale) const;
  bool takes_site_choices() const override { return true; }
  void declare(Keys& keys) override;
};

}  // namespace collsim

#pragma once

#include "platform/software.hpp"

namespace collsim {

/// The `software.nvshmem` section of a platform.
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
  void declare(Keys& keys) override;
};

}  // namespace collsim

#pragma once

#include <optional>

#include "core/keys.hpp"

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

struct MpiSoftware : Software {
  void declare(Keys& keys);
};

struct NvshmemSoftware : Software {
  Rate thread_rate = unlimited;
  Rate warp_rate = unlimited;
  Rate block_rate = unlimited;
  Seconds proxy_overhead;
  Seconds proxy_latency;

  void declare(Keys& keys);
};

}  // namespace collsim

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

/// The `software` section of a platform.
struct SoftwareStack {
  Software mpi;
  Software nccl;
  Software nvshmem;

  const Software& of(Library library) const;
  void declare(Keys& keys);
};

}  // namespace collsim

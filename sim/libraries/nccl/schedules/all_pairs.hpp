#pragma once

#include "libraries/nccl/transports.hpp"
#include "schedule/builder.hpp"

namespace collsim::nccl {

/// A kernel in which each GPU reaches all the others at once, with no ring or tree between them.
struct AllPairs {
  Transport transport;
  int channels = 1;
  int threads = 0;         ///< of each channel's block, for one transfer
  int wire_factor = 1;     ///< beyond the transport's own
  bool by_switch = false;  ///< whether the switch sums and multicasts
  bool one_shot = false;   ///< whether each rank of an allreduce sums the whole vector, and not only its part

  /// Allreduce, allgather, reduce-scatter or alltoall.
  void build(Builder& b) const;
};

}  // namespace collsim::nccl

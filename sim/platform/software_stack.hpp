#pragma once

#include "platform/library.hpp"
#include "platform/nccl_software.hpp"

namespace collsim {

/// The `software` section of a platform.
struct SoftwareStack {
  MpiSoftware mpi;
  NcclSoftware nccl;
  NvshmemSoftware nvshmem;
  double delay_scale = 1;  ///< multiplies every overhead and latency, the routes' too

  const Software& of(Library library) const;
  void declare(Keys& keys);
};

}  // namespace collsim

#include "platform/software_stack.hpp"

namespace collsim {

const Software& SoftwareStack::of(Library library) const {
  if (library == Library::nccl) return nccl;
  if (library == Library::nvshmem) return nvshmem;
  return mpi;
}

void SoftwareStack::declare(Keys& keys) {
  keys.add("software.delay_scale", delay_scale, as::number(0, 1e6), "Multiplies every overhead and latency");
  mpi.declare(keys);
  nccl.declare(keys);
  nvshmem.declare(keys);
}

}  // namespace collsim

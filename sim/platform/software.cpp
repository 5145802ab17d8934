#include "platform/software.hpp"

namespace collsim {
namespace {

void declare_common(Keys& keys, const std::string& section, Software& software) {
  keys.add(section + "call_overhead", software.call_overhead, as::time(), "Paid by each rank on entering a call");
  keys.add(section + "send_overhead", software.send_overhead, as::time(), "Occupies the sender, for each message");
  keys.add(section + "receive_overhead", software.receive_overhead, as::time(),
           "Occupies the receiver, for each message");
}

}  // namespace

const Software& SoftwareStack::of(Library library) const {
  return library == Library::nccl ? nccl : library == Library::nvshmem ? nvshmem : mpi;
}

void SoftwareStack::declare(Keys& keys) {
  declare_common(keys, "software.mpi.", mpi);
  declare_common(keys, "software.nccl.", nccl);
  declare_common(keys, "software.nvshmem.", nvshmem);
  keys.add("software.mpi.eager_limit", mpi.eager_limit, as::size(),
           "The largest message that leaves without a handshake");
}

}  // namespace collsim

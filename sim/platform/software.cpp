#include "platform/software.hpp"

namespace collsim {

void Software::declare_overheads(Keys& keys, const std::string& section) {
  keys.add(section + "call_overhead", call_overhead, as::time(), "Paid by each rank on entering a call");
  keys.add(section + "send_overhead", send_overhead, as::time(), "Occupies the sender, for each message");
  keys.add(section + "receive_overhead", receive_overhead, as::time(), "Occupies the receiver, for each message");
}

void MpiSoftware::declare(Keys& keys) {
  declare_overheads(keys, "software.mpi.");
  keys.add("software.mpi.eager_limit", eager_limit, as::size(), "The largest message that leaves without a handshake");
}

void NvshmemSoftware::declare(Keys& keys) {
  declare_overheads(keys, "software.nvshmem.");
  keys.add("software.nvshmem.thread_rate", thread_rate, as::rate_or_unlimited(), "How fast a thread copies");
  keys.add("software.nvshmem.warp_rate", warp_rate, as::rate_or_unlimited(), "How fast a warp copies");
  keys.add("software.nvshmem.block_rate", block_rate, as::rate_or_unlimited(), "How fast a block copies");
  keys.add("software.nvshmem.proxy_overhead", proxy_overhead, as::time(), "For a thread to queue a network put");
  keys.add("software.nvshmem.proxy_latency", proxy_latency, as::time(), "Added to each network put");
}

}  // namespace collsim

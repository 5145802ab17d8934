#include "platform/software.hpp"

namespace collsim {
namespace {

void declare_common(Keys& keys, const std::string& section, Software& software) {
  keys.add(section + "call_overhead", software.call_overhead, as::time(), "Paid by each rank on entering a call");
  keys.add(section + "send_overhead", software.send_overhead, as::time(), "Occupies the sender, for each message");
  keys.add(section + "receive_overhead", software.receive_overhead, as::time(),
           "Occupies the receiver, for each message");
}

void declare_protocol(Keys& keys, const std::string& section, ProtocolCosts& costs) {
  keys.add(section + "node_latency", costs.node_latency, as::time(), "Added to each hop within an NVLink domain");
  keys.add(section + "network_latency", costs.network_latency, as::time(), "Added to each hop over the network");
  keys.add(section + "channel_rate", costs.channel_rate, as::rate_or_unlimited(), "The most that one channel moves");
  keys.add(section + "efficiency", costs.efficiency, as::fraction(), "The share of a link that the protocol reaches");
}

}  // namespace

const Software& SoftwareStack::of(Library library) const {
  if (library == Library::nccl) return nccl;
  if (library == Library::nvshmem) return nvshmem;
  return mpi;
}

void SoftwareStack::declare(Keys& keys) {
  keys.add("software.delay_scale", delay_scale, as::number(0, 1e6), "Multiplies every overhead and latency");
  declare_common(keys, "software.mpi.", mpi);
  declare_common(keys, "software.nccl.", nccl);
  declare_common(keys, "software.nvshmem.", nvshmem);
  keys.add("software.mpi.eager_limit", mpi.eager_limit, as::size(),
           "The largest message that leaves without a handshake");
  declare_protocol(keys, "software.nccl.ll.", nccl.ll);
  declare_protocol(keys, "software.nccl.ll128.", nccl.ll128);
  declare_protocol(keys, "software.nccl.simple.", nccl.simple);
  declare_protocol(keys, "software.nccl.nvls.", nccl.nvls);
  keys.add("software.nccl.declared_latency", nccl.declared_latency, as::time(),
           "What the network plugin tells NCCL; it sways NCCL's choice, not the time");
  keys.add("software.nvshmem.thread_rate", nvshmem.thread_rate, as::rate_or_unlimited(), "How fast a thread copies");
  keys.add("software.nvshmem.warp_rate", nvshmem.warp_rate, as::rate_or_unlimited(), "How fast a warp copies");
  keys.add("software.nvshmem.block_rate", nvshmem.block_rate, as::rate_or_unlimited(), "How fast a block copies");
  keys.add("software.nvshmem.proxy_overhead", nvshmem.proxy_overhead, as::time(),
           "For a thread to queue a network put");
  keys.add("software.nvshmem.proxy_latency", nvshmem.proxy_latency, as::time(), "Added to each network put");
}

}  // namespace collsim

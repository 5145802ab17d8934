#include "libraries/mpi/software.hpp"

namespace collsim {

MpiSoftware MpiSoftware::applied_to(Collective collective) const {
  MpiSoftware applied = *this;
  if (!gpu_buffers || definition_of(collective).sums) return applied;
  applied.latency = applied.node_latency = std::nullopt;
  applied.copy_rate = std::nullopt;
  applied.node_rate = applied.touch_rate = unlimited;
  applied.cache = {};
  return applied;
}

Seconds MpiSoftware::staging_time(const Call& call, double delay_scale) const {
  if (!gpu_buffers || !call.definition().sums) return {};
  return staging_overhead * delay_scale + 2 * call.size() / staging_rate;
}

void MpiSoftware::declare(Keys& keys) {
  const std::string mpi = "software.mpi.";
  const Type<Rate> rate = as::rate_or_unlimited();
  declare_overheads(keys, mpi);
  keys.add(mpi + "inline_limit", inline_limit, as::size(), "The largest message that the CPU writes into the NIC");
  keys.add(mpi + "fetch_latency", fetch_latency, as::time(), "For the NIC to fetch a larger eager one");
  keys.add(mpi + "eager_limit", eager_limit, as::size(), "The largest message that leaves without a handshake");
  keys.add(mpi + "eager_rate", eager_rate, rate, "How fast each side copies such a message through a buffer");
  keys.add(mpi + "fragment", fragment, as::size(), "Beyond this much of it, copying overlaps the transfer");
  keys.add(mpi + "rendezvous_overhead", rendezvous_overhead, as::time(), "Occupies the sender of a larger one");
  keys.add(mpi + "rails", rails, as::integer(1, 64), "The NICs that a larger one is striped over");
  keys.add(mpi + "exchange_window", exchange_window, as::size(), "Beyond this, two messages that cross take turns");
  keys.add(mpi + "node_rate", node_rate, rate, "A limit on each message within a node");
  keys.add(mpi + "network_rate", network_rate, rate, "A limit on each message between nodes");
  keys.add(mpi + "latency", latency, as::time(), "For host buffers, in place of `latency`");
  keys.add(mpi + "node_latency", node_latency, as::time(), "For host buffers, in place of `node.latency`");
  keys.add(mpi + "copy_rate", copy_rate, rate, "For host buffers, in place of `copy_rate`");
  keys.add(mpi + "reduce_rate", reduce_rate, rate, "For host buffers, in place of `reduce_rate`");
  cache.declare(keys, mpi, "a node");
  keys.add(mpi + "mmap_threshold", mmap_threshold, as::size(), "From this size a temporary buffer is new in each call");
  keys.add(mpi + "touch_rate", touch_rate, rate, "How fast the pages of a new buffer are mapped and registered");
  keys.add(mpi + "gpu_buffers", gpu_buffers, as::flag(), "Whether calls pass GPU memory, which reductions stage");
  keys.add(mpi + "staging_overhead", staging_overhead, as::time(), "For a reduction to move to the host and back");
  keys.add(mpi + "staging_rate", staging_rate, rate, "How fast its data moves, each way");
}

}  // namespace collsim

#include "platform/software.hpp"

#include <algorithm>

namespace collsim {
namespace {

void declare_cache(Keys& keys, const std::string& section, Cache& cache, const std::string& whose) {
  keys.add(section + "cache_size", cache.size, as::size(), "The input and output that fit the cache of " + whose);
  keys.add(section + "cache_speedup", cache.speedup, as::number(0.1, 1000), "How much faster work on them then is");
}

}  // namespace

void Software::declare_overheads(Keys& keys, const std::string& section) {
  keys.add(section + "call_overhead", call_overhead, as::time(), "Paid by each rank on entering a call");
  keys.add(section + "send_overhead", send_overhead, as::time(), "Occupies the sender, for each message");
  keys.add(section + "receive_overhead", receive_overhead, as::time(), "Occupies the receiver, for each message");
}

double Cache::time_factor(const Call& call, double sharers) const {
  if (size == Bytes()) return 1;
  const Bytes buffers = call.element * (call.input_count(call.root) + call.output_count(call.root));
  const double load = sharers * static_cast<double>(buffers.value()) / static_cast<double>(size.value());
  const double hits = std::clamp(2 - load, 0.0, 1.0);
  return hits / speedup + (1 - hits);
}

MpiSoftware MpiSoftware::applied_to(Collective collective) const {
  MpiSoftware applied = *this;
  if (gpu_buffers && definition_of(collective).sums) return applied;
  if (!gpu_buffers) return applied;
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
  declare_cache(keys, mpi, cache, "a node");
  keys.add(mpi + "mmap_threshold", mmap_threshold, as::size(), "From this size a temporary buffer is new in each call");
  keys.add(mpi + "touch_rate", touch_rate, rate, "How fast the pages of a new buffer are mapped and registered");
  keys.add(mpi + "gpu_buffers", gpu_buffers, as::flag(), "Whether calls pass GPU memory, which reductions stage");
  keys.add(mpi + "staging_overhead", staging_overhead, as::time(), "For a reduction to move to the host and back");
  keys.add(mpi + "staging_rate", staging_rate, rate, "How fast its data moves, each way");
}

// Each warp waits for its own loads, and all share one port, so a byte takes a + b / warps.
Rate NvshmemSoftware::rate_of(int threads) const {
  constexpr double warp = 32;
  constexpr double block = 1024;
  if (threads < warp) return thread_rate;
  const double like_a_warp = std::max(0., (block / threads - 1) / (block / warp - 1));
  return Rate(1 / (like_a_warp / warp_rate.value() + (1 - like_a_warp) / block_rate.value()));
}

void NvshmemSoftware::declare(Keys& keys) {
  const std::string nvshmem = "software.nvshmem.";
  const Type<Rate> rate = as::rate_or_unlimited();
  declare_overheads(keys, nvshmem);
  keys.add(nvshmem + "thread_rate", thread_rate, rate, "How fast a thread copies");
  keys.add(nvshmem + "warp_rate", warp_rate, rate, "How fast a warp copies");
  keys.add(nvshmem + "block_rate", block_rate, rate, "How fast a block of 1,024 threads copies");
  keys.add(nvshmem + "pack_efficiency", pack_efficiency, as::fraction(), "The share of that at which LL is packed");
  declare_cache(keys, nvshmem, cache, "a multiprocessor");
  keys.add(nvshmem + "fence_overhead", fence_overhead, as::time(), "For the fence in a quiet, or before a signal");
  keys.add(nvshmem + "proxy_overhead", proxy_overhead, as::time(), "For the proxy to take each network put, in turn");
  keys.add(nvshmem + "proxy_latency", proxy_latency, as::time(), "Added to each network put, and to a quiet after it");
  keys.add(nvshmem + "ordered", ordered, as::flag(), "Whether the network keeps a signal behind its put");
}

}  // namespace collsim

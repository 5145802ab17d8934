#include "libraries/nvshmem/software.hpp"

#include <algorithm>

namespace collsim {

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
  cache.declare(keys, nvshmem, "a multiprocessor");
  keys.add(nvshmem + "fence_overhead", fence_overhead, as::time(), "For the fence in a quiet, or before a signal");
  keys.add(nvshmem + "proxy_overhead", proxy_overhead, as::time(), "For the proxy to take each network put, in turn");
  keys.add(nvshmem + "proxy_latency", proxy_latency, as::time(), "Added to each network put, and to a quiet after it");
  keys.add(nvshmem + "ordered", ordered, as::flag(), "Whether the network keeps a signal behind its put");
}

}  // namespace collsim

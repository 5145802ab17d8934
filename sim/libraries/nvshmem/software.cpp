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
  using enum Effect;
  const std::string nvshmem = "software.nvshmem.";
  const Type<Rate> any_rate = as::rate_or_unlimited();
  declare_overheads(keys, nvshmem, {delay, "20ns", "50us", "1us", -1}, {delay, "10ns", "20us", "0.3us", -1});
  keys.add(nvshmem + "thread_rate", thread_rate, any_rate, "How fast a thread copies",
           Prior{rate, "20MB/s", "20GB/s", "0.5GB/s"});
  keys.add(nvshmem + "warp_rate", warp_rate, any_rate, "How fast a warp copies",
           Prior{rate, "0.2GB/s", "100GB/s", "3GB/s"});
  keys.add(nvshmem + "block_rate", block_rate, any_rate, "How fast a block of 1,024 threads copies",
           Prior{rate, "1GB/s", "500GB/s", "30GB/s"});
  keys.add(nvshmem + "pack_efficiency", pack_efficiency, as::fraction(),
           "The share of those rates at which data is packed for the LL protocol", Prior{share, "0.05", "1", "1"});
  cache.declare(keys, nvshmem, "a multiprocessor", {threshold, "8KiB", "256KiB", "64KiB"}, {share, "1", "8", "2"});
  keys.add(nvshmem + "fence_overhead", fence_overhead, as::time(),
           "The time of the fence in a quiet, or before a signal", Prior{delay, "50ns", "20us", "1us", -1});
  keys.add(nvshmem + "proxy_overhead", proxy_overhead, as::time(),
           "The time for the proxy to take each network put, in turn", Prior{delay, "50ns", "50us", "1us"});
  keys.add(nvshmem + "proxy_latency", proxy_latency, as::time(), "Added to each network put, and to a quiet after it",
           Prior{delay, "100ns", "100us", "2us"});
  keys.add(nvshmem + "ordered", ordered, as::flag(), "Whether the network keeps a signal behind its put");
}

}  // namespace collsim

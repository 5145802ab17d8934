#include "calibration/fit_parameters.hpp"
#include "libraries/mpi/software.hpp"
#include "platform/software.hpp"

namespace collsim {

std::vector<FitParameter> mpi_parameters(const PlatformSpec& spec) {
  using enum Effect;
  std::vector<FitParameter> parameters{
      {"software.mpi.call_overhead", delay, "10ns", "200us", "0.1us"},
      {"software.mpi.send_overhead", delay, "10ns", "50us", "0.1us"},
      {"software.mpi.receive_overhead", delay, "10ns", "50us", "0.1us"},
      {"software.mpi.fetch_latency", delay, "20ns", "10us", "0.6us"},
      {"software.mpi.eager_limit", threshold, "2KiB", "256KiB"},
      {"software.mpi.eager_rate", rate, "0.1GB/s", "200GB/s", "8GB/s"},
      {"software.mpi.rendezvous_overhead", delay, "50ns", "100us", "1us"},
      {"software.mpi.exchange_window", threshold, "512KiB", "1GiB", "8MiB"},
      {"software.mpi.cache_size", threshold, "1MiB", "512MiB", "32MiB"},
      {"software.mpi.cache_speedup", share, "1", "8", "1.5"},
      {"software.mpi.touch_rate", rate, "0.2GB/s", "200GB/s", "5GB/s"},
      {"software.mpi.network_rate", rate, "0.1GB/s", "500GB/s"},
  };
  // A GPU's own figures say nothing of a library whose work one CPU core does, and are not for its logs to change.
  const auto start_on_gpu = [&](const char* start) { return spec.node.gpu == Gpu::none ? "" : start; };
  parameters.insert(parameters.end(), {{"software.mpi.latency", delay, "100ns", "1ms", start_on_gpu("1us")},
                                       {"software.mpi.node_latency", delay, "20ns", "50us", start_on_gpu("0.3us")},
                                       {"software.mpi.node_rate", rate, "0.2GB/s", "1TB/s", start_on_gpu("10GB/s")},
                                       {"software.mpi.copy_rate", rate, "0.2GB/s", "10TB/s", start_on_gpu("10GB/s")},
                                       {"software.mpi.reduce_rate", rate, "0.1GB/s", "10TB/s", start_on_gpu("8GB/s")}});
  if (spec.software->get<MpiSoftware>().gpu_buffers)
    parameters.insert(parameters.end(), {{"software.mpi.staging_overhead", delay, "1us", "1ms", "10us"},
                                         {"software.mpi.staging_rate", rate, "0.2GB/s", "500GB/s", "10GB/s"}});
  return parameters;
}

std::vector<FitParameter> nvshmem_parameters() {
  using enum Effect;
  return {
      {"software.nvshmem.call_overhead", delay, "20ns", "50us", "1us"},
      {"software.nvshmem.send_overhead", delay, "10ns", "20us", "0.3us"},
      {"software.nvshmem.fence_overhead", delay, "50ns", "20us", "1us"},
      {"software.nvshmem.thread_rate", rate, "20MB/s", "20GB/s", "0.5GB/s"},
      {"software.nvshmem.warp_rate", rate, "0.2GB/s", "100GB/s", "3GB/s"},
      {"software.nvshmem.block_rate", rate, "1GB/s", "500GB/s", "30GB/s"},
      {"software.nvshmem.pack_efficiency", share, "0.05", "1", "1"},
      {"software.nvshmem.cache_size", threshold, "8KiB", "256KiB", "64KiB"},
      {"software.nvshmem.cache_speedup", share, "1", "8", "2"},
      {"software.nvshmem.proxy_overhead", delay, "50ns", "50us", "1us"},
      {"software.nvshmem.proxy_latency", delay, "100ns", "100us", "2us"},
  };
}

}  // namespace collsim

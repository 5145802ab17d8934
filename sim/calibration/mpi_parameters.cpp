#include "calibration/fit_parameters.hpp"

namespace collsim {

std::vector<FitParameter> mpi_parameters() {
  using enum Effect;
  return {
      {"software.mpi.call_overhead", delay, "10ns", "200us", "0.1us"},
      {"software.mpi.send_overhead", delay, "10ns", "50us", "0.1us"},
      {"software.mpi.receive_overhead", delay, "10ns", "50us", "0.1us"},
      {"software.mpi.eager_limit", threshold, "256B", "256KiB"},
  };
}

std::vector<FitParameter> nvshmem_parameters() {
  using enum Effect;
  return {
      {"software.nvshmem.call_overhead", delay, "20ns", "50us", "1us"},
      {"software.nvshmem.send_overhead", delay, "10ns", "20us", "0.3us"},
      {"software.nvshmem.thread_rate", rate, "20MB/s", "20GB/s", "0.5GB/s"},
      {"software.nvshmem.warp_rate", rate, "0.2GB/s", "100GB/s", "3GB/s"},
      {"software.nvshmem.block_rate", rate, "1GB/s", "500GB/s", "30GB/s"},
      {"software.nvshmem.proxy_overhead", delay, "50ns", "50us", "1us"},
      {"software.nvshmem.proxy_latency", delay, "100ns", "100us", "2us"},
  };
}

}  // namespace collsim

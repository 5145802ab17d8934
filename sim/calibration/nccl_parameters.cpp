#include "calibration/fit_parameters.hpp"

namespace collsim {

std::vector<FitParameter> nccl_parameters() {
  using enum Effect;
  return {
      {"software.nccl.call_overhead", delay, "1us", "200us", "6us"},
      {"software.nccl.launch_time", delay, "1us", "200us", "4us"},
      {"software.nccl.launch_time_per_channel", delay, "5ns", "5us", "0.1us"},
      {"software.nccl.send_overhead", delay, "100ns", "50us", "2us"},
      {"software.nccl.message_overhead", delay, "10ns", "50us", "0.2us"},
      {"software.nccl.eager_limit", threshold, "256B", "1MiB"},
      {"software.nccl.rendezvous_latency", delay, "200ns", "200us"},
      {"software.nccl.rendezvous_gap", delay, "100ns", "50us"},
      {"software.nccl.far_nic_gap", delay, "100ns", "100us"},
      {"software.nccl.ll.node_latency", delay, "20ns", "20us", "0.1us"},
      {"software.nccl.ll.network_latency", delay, "50ns", "100us", "1us"},
      {"software.nccl.ll.channel_rate", rate, "0.1GB/s", "50GB/s", "5GB/s"},
      {"software.nccl.ll.network_rate", rate, "0.05GB/s", "50GB/s", "1.5GB/s"},
      {"software.nccl.ll128.node_latency", delay, "50ns", "20us", "1.5us"},
      {"software.nccl.ll128.network_latency", delay, "100ns", "100us", "2us"},
      {"software.nccl.ll128.channel_rate", rate, "1GB/s", "100GB/s", "20GB/s"},
      {"software.nccl.simple.node_latency", delay, "100ns", "50us", "1us"},
      {"software.nccl.simple.network_latency", delay, "500ns", "200us", "10us"},
      {"software.nccl.simple.slice_overhead", delay, "100ns", "50us", "2us"},
      {"software.nccl.simple.channel_rate", rate, "1GB/s", "100GB/s", "25GB/s"},
      {"software.nccl.simple.network_rate", rate, "0.1GB/s", "100GB/s", "25GB/s"},
      {"software.nccl.nvls.node_latency", delay, "500ns", "50us", "8us"},
      {"software.nccl.nvls.slice_overhead", delay, "50ns", "50us", "0.5us"},
      {"software.nccl.nvls.efficiency", share, "0.2", "1", "1"},
  };
}

}  // namespace collsim

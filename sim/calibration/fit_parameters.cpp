#include "calibration/fit_parameters.hpp"

namespace collsim {

// A link's `bandwidth` is never fitted: it is the nominal figure, by which NCCL chooses.
std::vector<FitParameter> hardware_parameters(const PlatformSpec& spec) {
  using enum Effect;
  std::vector<FitParameter> parameters{
      {"latency", delay, "100ns", "1ms", "1us"},
      {"efficiency", share, "0.02", "1", "1"},
      {"copy_rate", rate, "0.2GB/s", "10TB/s", "1TB/s"},
      {"reduce_rate", rate, "0.1GB/s", "10TB/s", "1TB/s"},
  };
  const auto add_if = [&](bool exists, const std::vector<FitParameter>& more) {
    if (exists) parameters.insert(parameters.end(), more.begin(), more.end());
  };
  const Topology topology = spec.fabric.topology;
  add_if(spec.node.link.bandwidth > Rate(), {{"node.latency", delay, "20ns", "20us", "0.2us"},
                                             {"node.efficiency", share, "0.05", "1", "1"},
                                             {"node.bus_bandwidth", rate, "5GB/s", "10TB/s"}});
  add_if(spec.node.pcie.link.bandwidth > Rate(), {{"node.pcie.efficiency", share, "0.1", "1", "1"}});
  add_if(spec.node.pcie.sockets > 1, {{"node.pcie.socket_bandwidth", rate, "1GB/s", "500GB/s"}});
  add_if(topology != Topology::one_switch && spec.node.wiring != NodeWiring::fabric,
         {{"fabric.hop_latency", delay, "50ns", "20us", "0.2us"}, {"fabric.oversubscription", factor, "1", "16", "1"}});
  add_if((topology == Topology::fat_tree || topology == Topology::dragonfly) && spec.fabric.nodes_per_group,
         {{"fabric.core_oversubscription", factor, "1", "16", "1"}});
  add_if(spec.dcn.exists(),
         {{"dcn.latency", delay, "1us", "100ms", "10us"}, {"dcn.efficiency", share, "0.02", "1", "1"}});
  return parameters;
}

std::vector<FitParameter> fit_parameters(const PlatformSpec& spec, Library library) {
  std::vector<FitParameter> parameters = hardware_parameters(spec);
  const std::vector<FitParameter> software = library == Library::nccl      ? nccl_parameters()
                                             : library == Library::nvshmem ? nvshmem_parameters()
                                                                           : mpi_parameters(spec);
  parameters.insert(parameters.end(), software.begin(), software.end());
  return parameters;
}

}  // namespace collsim

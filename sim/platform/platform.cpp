#include "platform/platform.hpp"

#include <fmt/core.h>

#include "platform/cluster.hpp"

namespace collsim {

Platform::Platform(PlatformSpec spec, const JobSize& job, uint64_t /*seed*/) : spec_(std::move(spec)) {
  const NodeSpec& node = spec_.node;
  if (!job.nodes && !job.ranks) throw JobDoesNotFit("say how large the job is, with 'nodes' or 'ranks'");
  const Count per_node =
      job.ranks_per_node.value_or(job.nodes && job.ranks ? ceil_div(*job.ranks, *job.nodes) : node.devices);
  const Count ranks = job.ranks ? *job.ranks : *job.nodes * per_node;
  if (per_node > node.devices)
    throw JobDoesNotFit(
        fmt::format("{} ranks a node do not fit the {} devices of a {} node", per_node, node.devices, spec_.name));
  if (ranks > max_ranks) throw JobDoesNotFit(fmt::format("{} ranks are more than the limit of {}", ranks, max_ranks));
  nodes_ = static_cast<int>(ceil_div(ranks, per_node));
  if (job.nodes && nodes_ != *job.nodes)
    throw JobDoesNotFit(
        fmt::format("{} ranks at {} a node take {} nodes, not {}", ranks, per_node, nodes_, *job.nodes));

  for (Rank rank = 0; rank < ranks; ++rank) {
    const auto on = static_cast<int>(rank / per_node);
    const auto device = static_cast<int>(rank % per_node);
    machine_.seats.push_back({.node = on, .device = device, .domain = on});
    devices_.push_back(on * node.devices + device);
  }

  auto cluster = std::make_unique<Cluster>(spec_, nodes_);
  machine_.node = {.devices = node.devices,
                   .gpu = node.gpu,
                   .cpu = node.cpu,
                   .port_rate = node.link.bandwidth,
                   .multicast = node.multicast,
                   .nics = node.nics,
                   .nic_rate = spec_.network.bandwidth};
  for (int device = 0; device < node.devices; ++device)
    machine_.node.nearest_nics.push_back({cluster->nearest_nic(device)});
  network_ = std::move(cluster);

  capacities_ = network_->capacities();
  link_count_ = static_cast<ResourceId>(capacities_.size());
  capacities_.insert(capacities_.end(), 2 * ranks, full_speed);
}

}  // namespace collsim

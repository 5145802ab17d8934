#include "platform/foreign.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

namespace collsim {
namespace {

Rate narrowest_between(const Network& network, DeviceId from, DeviceId to) {
  Route route;
  network.route(from, to, any_rail, route);
  Rate rate = unlimited;
  for (const ResourceId link : route.resources) rate = std::min(rate, network.link(link).capacity);
  return rate;
}

}  // namespace

void ForeignMachine::group_hosts() {
  std::map<std::pair<int, int>, Host*> by_slot;
  for (int host = 0; host < std::ssize(hosts); ++host)
    by_slot[exported ? std::pair(exported->slots[host].node, exported->slots[host].device) : std::pair(host, 0)] =
        &hosts[host];
  std::map<int, int> filled;
  for (const auto& [slot, host] : by_slot) {
    host->first_device = filled[slot.first]++;
    host->node = static_cast<int>(filled.size()) - 1;
  }
}

std::vector<int> ForeignMachine::node_sizes() const {
  std::vector<int> sizes(std::ranges::max(hosts, {}, &Host::node).node + 1);
  for (const Host& host : hosts) sizes[host.node] += host.cores;
  return sizes;
}

// A device's number is its core x the file's hosts + its host, so that a host's first core has the host's own.
ForeignJob foreign_job(const PlatformSpec& spec, const std::vector<Slot>& slots) {
  const ForeignMachine& file = *spec.foreign.machine;
  const auto all_hosts = static_cast<int>(file.hosts.size());
  std::map<std::pair<int, int>, int> host_from;
  for (int host = 0; host < all_hosts; ++host) host_from[{file.hosts[host].node, file.hosts[host].first_device}] = host;

  ForeignJob job{{slots}};
  int hosts = 0;
  int cores = 0;
  for (const Slot& slot : slots) {
    const int host = std::prev(host_from.upper_bound({slot.node, slot.device}))->second;
    const int core = slot.device - file.hosts[host].first_device;
    job.devices.push_back(core * all_hosts + host);
    hosts = std::max(hosts, host + 1);
    cores = std::max(cores, core + 1);
  }
  job.network = std::make_unique<TableNetwork>(file.routes_among_first(hosts, cores > 1), all_hosts, cores);

  if (file.exported) {
    if (!spec.placement && spec.placement_list.empty()) std::ranges::sort(job.devices);
    job.machine = *file.exported;
    job.machine.slots.clear();
    for (const DeviceId host : job.devices) job.machine.slots.push_back(file.exported->slots[host]);
    return job;
  }
  for (Slot& slot : job.machine.slots) slot.domain = slot.node;
  // A host's NIC is taken to be the narrowest link on its way to the next.
  NodeOutline& node = job.machine.node = {.devices = cores, .gpu = spec.node.gpu, .cpu = spec.node.cpu};
  node.nic_rate = narrowest_between(*job.network, 0, 1 % hosts);
  node.nearest_nics.assign(cores, {0});
  const DeviceId last = std::ranges::max(job.devices);
  if (cores > 1) node.port_rate = narrowest_between(*job.network, last % all_hosts, last);
  return job;
}

// A CPU platform spreads each job over its nodes' NICs, while a file keeps the NIC that each rank had at the export.
std::vector<std::string> foreign_warnings(const PlatformSpec& spec, const Machine& job) {
  std::vector<std::string> warnings = spec.foreign.warnings;
  const auto& file = spec.foreign.machine;
  if (!file || !file->exported || job.node.gpu != Gpu::none || job.node.nics == 1) return warnings;
  const int exported = std::ranges::max(file->node_sizes());
  const size_t used = std::ranges::max(job.groups_by(&Slot::node), {}, &std::vector<Rank>::size).size();
  if (std::cmp_less(used, exported))
    warnings.push_back(
        fmt::format("{} was exported with {} ranks a node, so these {} may share NICs that the platform itself would "
                    "spread them over; export it with ranks_per_node={}",
                    spec.foreign.file->text, exported, used, used));
  return warnings;
}

}  // namespace collsim

#include "platform/platform.hpp"

#include <fmt/core.h>

#include <numeric>

#include "platform/cluster.hpp"
#include "platform/faults.hpp"
#include "platform/listed.hpp"
#include "platform/placement.hpp"
#include "platform/route_table.hpp"

namespace collsim {
namespace {

int extent(const std::vector<Seat>& seats, int Seat::*level) { return std::ranges::max(seats, {}, level).*level + 1; }

// A host's NIC is taken to be the narrowest link on its way to the next.
NodeOutline outline_of_host(const Network& network, int hosts, const NodeSpec& spec) {
  NodeOutline node{.gpu = spec.gpu, .cpu = spec.cpu, .nic_rate = unlimited, .nearest_nics = {{0}}};
  Route route;
  network.route(0, 1 % hosts, any_rail, route);
  for (const ResourceId link : route.resources) node.nic_rate = std::min(node.nic_rate, network.link(link).capacity);
  return node;
}

}  // namespace

Platform::Platform(PlatformSpec spec, const JobSize& job, uint64_t seed) : spec_(std::move(spec)) {
  if (spec_.foreign.file && !spec_.foreign.routes_among_first)
    spec_.foreign.file->fail("the SimGrid file is not loaded");
  machine_.seats = place_ranks(spec_, job, seed);
  nodes_ = count_nodes(machine_.seats);
  devices_.reserve(ranks());
  if (spec_.foreign.file || !spec_.graph.nodes.empty())
    take_fixed_machine(seed);
  else
    grow_cluster(seed);
  network_ = with_link_faults(std::move(network_), spec_.faults, devices_, seed);

  capacities_ = network_->capacities();
  link_count_ = static_cast<ResourceId>(capacities_.size());
  capacities_.insert(capacities_.end(), 2 * ranks(), full_speed);
  slow_devices();
}

void Platform::grow_cluster(uint64_t seed) {
  NodeSpec node = spec_.node;
  // Idle CPU cores carry nothing, so a large job of one rank a node need not pay for their links.
  if (node.default_ranks && node.gpu == Gpu::none && node.wiring == NodeWiring::hub && node.pcie.tree.empty())
    node.devices = extent(machine_.seats, &Seat::device);
  auto cluster = std::make_unique<Cluster>(spec_, node, extent(machine_.seats, &Seat::node), seed);
  cluster->describe(machine_);
  for (const Seat& seat : machine_.seats) devices_.push_back(seat.node * node.devices + seat.device);
  network_ = std::move(cluster);
}

void Platform::take_fixed_machine(uint64_t seed) {
  std::vector<int> firsts = fixed_node_sizes(spec_);
  std::exclusive_scan(firsts.begin(), firsts.end(), firsts.begin(), 0);
  for (Seat& seat : machine_.seats) {
    seat.domain = seat.node;
    devices_.push_back(firsts[seat.node] + seat.device);
  }
  if (spec_.foreign.file) {
    const int hosts = extent(machine_.seats, &Seat::node);
    network_ = std::make_unique<TableNetwork>(spec_.foreign.routes_among_first(hosts), spec_.network.tier);
    machine_.node = outline_of_host(*network_, hosts, spec_.node);
    return;
  }
  auto listed = std::make_unique<ListedNetwork>(spec_, seed);
  listed->describe(machine_, spec_);
  network_ = std::move(listed);
}

void Platform::slow_devices() {
  const bool grows = fixed_node_sizes(spec_).empty();
  const auto runs_on = [&](Rank rank, int device) {
    const Seat& seat = machine_.seats[rank];
    return device == (grows ? int64_t{seat.node} * spec_.node.devices + seat.device : devices_[rank]);
  };
  for (const Fault& fault : spec_.faults) {
    if (!fault.ends.empty()) continue;
    Rank rank = fault.rank.value_or(0);
    while (fault.device && rank < ranks() && !runs_on(rank, *fault.device)) ++rank;
    if (rank >= ranks())
      throw InputError(fault.where, fault.device
                                        ? fmt::format("no rank of the job runs on device {}", *fault.device)
                                        : fmt::format("there is no rank {}; the ranks are 0 to {}", rank, ranks() - 1));
    for (const ResourceId resource : {memory(rank), processor(rank)})
      capacities_[resource] = std::min(capacities_[resource], full_speed * fault.speed);
  }
}

}  // namespace collsim

#include "platform/platform.hpp"

#include <fmt/core.h>

#include <numeric>

#include "platform/cluster.hpp"
#include "platform/faults.hpp"
#include "platform/foreign.hpp"
#include "platform/graph.hpp"
#include "platform/listed.hpp"
#include "platform/placement.hpp"
#include "platform/vertices.hpp"

namespace collsim {
namespace {

int extent(const std::vector<Slot>& slots, int Slot::*level) { return std::ranges::max(slots, {}, level).*level + 1; }

}  // namespace

Platform::Platform(PlatformSpec spec, const JobSize& job, uint64_t seed) : spec_(std::move(spec)) {
  if (spec_.foreign.file && !spec_.foreign.machine) spec_.foreign.file->fail("the SimGrid file is not loaded");
  machine_.slots = place_ranks(spec_, job, seed);
  nodes_ = count_nodes(machine_.slots);
  machine_.devices.reserve(ranks());
  std::unique_ptr<Network> sound =
      spec_.foreign.file || !spec_.graph.nodes.empty() ? take_fixed_machine(seed) : build_cluster(seed);
  machine_.fabric_reduces = spec_.fabric.sharp && !spec_.fabric.is_grid();
  machine_.network = with_link_faults(std::move(sound), spec_.faults, machine_.devices, seed);

  capacities_ = network().capacities();
  link_count_ = static_cast<ResourceId>(capacities_.size());
  capacities_.insert(capacities_.end(), 2 * ranks(), full_speed);
  slow_devices();
}

std::unique_ptr<Network> Platform::build_cluster(uint64_t seed) {
  NodeSpec node = spec_.node;
  // Idle CPU cores carry nothing, so a large job of one rank a node need not pay for their links.
  if (node.default_ranks && node.gpu == Gpu::none && node.wiring == NodeWiring::hub && node.pcie.tree.empty())
    node.devices = extent(machine_.slots, &Slot::device);
  const int nodes = extent(machine_.slots, &Slot::node);
  if (spec_.cabling) spec_.faults = spec_.cabling->faults_of_job(std::move(spec_.faults), nodes);
  auto cluster = std::make_unique<Cluster>(spec_, node, nodes, seed);
  cluster->describe(machine_);
  for (const Slot& slot : machine_.slots) machine_.devices.push_back(slot.node * node.devices + slot.device);
  return cluster;
}

std::unique_ptr<Network> Platform::take_fixed_machine(uint64_t seed) {
  if (spec_.foreign.file) {
    ForeignJob job = foreign_job(spec_, machine_.slots);
    machine_ = std::move(job.machine);
    machine_.devices = std::move(job.devices);
    return std::move(job.network);
  }
  std::vector<int> firsts = fixed_node_sizes(spec_);
  std::exclusive_scan(firsts.begin(), firsts.end(), firsts.begin(), 0);
  for (Slot& slot : machine_.slots) {
    slot.domain = slot.node;
    machine_.devices.push_back(firsts[slot.node] + slot.device);
  }
  auto listed = std::make_unique<ListedNetwork>(spec_, seed);
  listed->describe(machine_, spec_);
  return listed;
}

void Platform::slow_devices() {
  for (Rank rank = 0; spec_.foreign.machine && rank < ranks(); ++rank) {
    const ForeignMachine::Host& host = spec_.foreign.machine->host_of(machine_.devices[rank]);
    capacities_[memory(rank)] = full_speed * host.memory_speed;
    capacities_[processor(rank)] = full_speed * host.compute_speed;
  }
  const bool grows = fixed_node_sizes(spec_).empty();
  const auto runs_on = [&](Rank rank, int device) {
    const Slot& slot = machine_.slots[rank];
    return device == (grows ? int64_t{slot.node} * spec_.node.devices + slot.device : machine_.devices[rank]);
  };
  for (const Fault& fault : spec_.faults) {
    if (fault.is_of_links()) continue;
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

std::optional<Rate> bisection_bandwidth(const Platform& platform) {
  if (platform.ranks() < 2 || platform.spec().foreign.file) return std::nullopt;
  const Network& network = platform.network();
  std::vector<DeviceId> devices(platform.ranks());
  for (Rank rank = 0; rank < platform.ranks(); ++rank) devices[rank] = platform.device(rank);
  std::ranges::sort(devices);

  // A cut through a node would count the links within it.
  std::vector<int> nodes(devices.size());
  std::ranges::transform(platform.machine().slots, nodes.begin(), &Slot::node);
  std::ranges::sort(nodes);
  size_t middle = devices.size() / 2;
  if (nodes.front() != nodes.back())
    middle = (nodes[middle] == nodes.front() ? std::ranges::upper_bound(nodes, nodes[middle])
                                             : std::ranges::lower_bound(nodes, nodes[middle])) -
             nodes.begin();

  Vertices vertices;
  std::array<std::vector<int>, 2> halves;
  Route route;
  int outermost = 0;
  for (size_t i = 0; i < devices.size(); ++i) {
    halves[i < middle ? 0 : 1].push_back(vertices[network.device_name(devices[i])]);
    network.route(devices[i], devices[0], any_rail, route);
    outermost = std::max(outermost, route.tier);
  }

  std::vector<Arc> arcs;
  for (ResourceId id = 0; id < platform.link_count(); ++id) {
    const Link link = network.link(id);
    if (link.from < link.to && !link.is_pool && !link.is_dead && link.tier <= outermost)
      arcs.push_back({vertices[link.from], vertices[link.to], id, link.capacity});
  }
  return max_flow(vertices.size(), arcs, halves[0], halves[1]);
}

}  // namespace collsim

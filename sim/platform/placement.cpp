#include "platform/placement.hpp"

#include <fmt/core.h>

#include <numeric>
#include <unordered_set>

#include "core/random.hpp"
#include "platform/cabling.hpp"
#include "platform/foreign.hpp"

namespace collsim {
namespace {

// Keeps a shuffle apart from all else that the same seed draws.
constexpr uint64_t placement_stream = 0x706c616365;

void check_node_count(const PlatformSpec& spec, Count nodes, std::optional<Count> limit) {
  if (limit && nodes > *limit)
    throw JobDoesNotFit(fmt::format("the job needs {} nodes, but {} has only {}", nodes, spec.name, *limit));
}

void check_allocation(const PlatformSpec& spec, int nodes) {
  const auto hosts = std::ssize(spec.cabling->allocation);
  if (nodes <= hosts) return;
  const bool some_are_dead = !spec.nodelist && hosts < spec.cabling->hosts.size();
  throw JobDoesNotFit(fmt::format("the job needs {} nodes, but {} has only {}{}", nodes,
                                  spec.nodelist ? "'nodelist'" : spec.name, hosts,
                                  some_are_dead ? " that are not dead" : ""));
}

// The number of ranks on each node of a machine that grows.
std::vector<int> even_loads(const PlatformSpec& spec, const JobSize& job) {
  const NodeSpec& node = spec.node;
  if (!job.nodes && !job.ranks) throw JobDoesNotFit("say how large the job is, with 'nodes' or 'ranks'");
  const int usual = std::min(node.default_ranks.value_or(node.devices), node.devices);
  const Count per_node = job.ranks_per_node.value_or(job.nodes && job.ranks ? ceil_div(*job.ranks, *job.nodes) : usual);
  const Count ranks = job.ranks ? *job.ranks : *job.nodes * per_node;
  if (per_node > node.devices)
    throw JobDoesNotFit(
        fmt::format("{} ranks a node do not fit the {} devices of a node of {}", per_node, node.devices, spec.name));
  if (ranks > max_ranks) throw JobDoesNotFit(fmt::format("{} ranks are more than the limit of {}", ranks, max_ranks));
  const Count nodes = ceil_div(ranks, per_node);
  if (job.nodes && nodes != *job.nodes)
    throw JobDoesNotFit(fmt::format("{} ranks at {} a node take {} nodes, not {}", ranks, per_node, nodes, *job.nodes));
  std::vector<int> loads(nodes, static_cast<int>(per_node));
  loads.back() -= static_cast<int>(nodes * per_node - ranks);
  return loads;
}

// The same where nodes may differ. A job that gives no size takes the whole machine.
std::vector<int> fixed_loads(const PlatformSpec& spec, const JobSize& job, std::vector<int> sizes) {
  check_node_count(spec, job.nodes.value_or(0), std::ssize(sizes));
  if (job.nodes) sizes.resize(*job.nodes);
  const int largest = *std::ranges::max_element(sizes);
  if (job.ranks_per_node > largest)
    throw JobDoesNotFit(fmt::format("{} ranks a node do not fit {}, whose largest node holds {}", *job.ranks_per_node,
                                    spec.name, largest));
  const auto capacity = [&](int per_node) {
    return std::accumulate(sizes.begin(), sizes.end(), 0,
                           [&](int sum, int size) { return sum + std::min(size, per_node); });
  };
  int per_node = job.ranks_per_node.value_or(largest);
  // The hosts of a SimGrid file get a rank each, and more only if the job needs their cores.
  const bool spreads = spec.foreign.machine && !spec.foreign.machine->exported && !job.ranks_per_node;
  int left = job.ranks.value_or(capacity(spreads ? 1 : per_node));
  if (left > capacity(per_node))
    throw JobDoesNotFit(fmt::format("{} ranks do not fit {}, which has room for {} on {} nodes", left, spec.name,
                                    capacity(per_node), sizes.size()));
  while ((spreads || (job.nodes && !job.ranks_per_node)) && capacity(per_node - 1) >= left) --per_node;
  std::vector<int> loads;
  for (size_t node = 0; left > 0; ++node) left -= loads.emplace_back(std::min({sizes[node], per_node, left}));
  if (job.nodes && std::ssize(loads) != *job.nodes)
    throw JobDoesNotFit(fmt::format("{} ranks take {} nodes, not {}", *job.ranks, loads.size(), *job.nodes));
  return loads;
}

template <class T>
void shuffle(std::vector<T>& items, uint64_t seed) {
  for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[mix(mix(seed, placement_stream), i) % i]);
}

// Every placement uses the same devices, and differs only in their order.
std::vector<Slot> assigned_slots(const std::vector<int>& loads, Placement placement, uint64_t seed) {
  std::vector<int> nodes(loads.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  if (placement == Placement::random_nodes) shuffle(nodes, seed);
  std::vector<Slot> slots;
  slots.reserve(std::reduce(loads.begin(), loads.end()));
  for (const int node : nodes)
    for (int device = 0; device < loads[node]; ++device) slots.push_back({node, device});
  if (placement == Placement::round_robin) std::ranges::stable_sort(slots, {}, &Slot::device);
  if (placement == Placement::random) shuffle(slots, seed);
  return slots;
}

// As in a host file, a host may be listed once for each of its cores.
Slot slot_on_host(const ForeignMachine& machine, const Value& listed, std::vector<int>& loads) {
  loads.resize(machine.hosts.size());
  const int number = as::integer(0, static_cast<int>(loads.size()) - 1).parse(listed);
  const ForeignMachine::Host& host = machine.hosts[number];
  if (loads[number] == host.cores) listed.fail(fmt::format("host {} is given more ranks than it has cores", number));
  return {host.node, host.first_device + loads[number]++};
}

std::vector<Slot> listed_slots(const PlatformSpec& spec, const JobSize& job, const std::vector<int>& sizes) {
  const std::vector<Value>& list = spec.placement_list;
  const Count ranks = job.ranks                         ? *job.ranks
                      : job.nodes && job.ranks_per_node ? Count{*job.nodes} * *job.ranks_per_node
                                                        : std::ssize(list);
  if (ranks > std::ssize(list))
    throw JobDoesNotFit(fmt::format("the job has more ranks than the {} that 'placement_list' places", list.size()));
  std::vector<int> ends(sizes.size());
  std::partial_sum(sizes.begin(), sizes.end(), ends.begin());
  const Type<int> number = as::integer(0, sizes.empty() ? max_ranks - 1 : ends.back() - 1);

  std::vector<Slot> slots;
  std::unordered_set<int> taken;
  std::vector<int> host_loads;
  slots.reserve(ranks);
  for (Rank rank = 0; rank < ranks; ++rank) {
    if (spec.foreign.machine) {
      slots.push_back(slot_on_host(*spec.foreign.machine, list[rank], host_loads));
      continue;
    }
    const int device = number.parse(list[rank]);
    if (!taken.insert(device).second) list[rank].fail(fmt::format("device {} is given to two ranks", device));
    const auto node = static_cast<int>(std::ranges::upper_bound(ends, device) - ends.begin());
    slots.push_back(sizes.empty() ? Slot{device / spec.node.devices, device % spec.node.devices}
                                  : Slot{node, device - (ends[node] - sizes[node])});
  }
  if (job.nodes && count_nodes(slots) != *job.nodes)
    throw JobDoesNotFit(fmt::format("'placement_list' uses {} nodes, not {}", count_nodes(slots), *job.nodes));
  return slots;
}

}  // namespace

std::vector<int> fixed_node_sizes(const PlatformSpec& spec) {
  if (spec.foreign.machine) return spec.foreign.machine->node_sizes();
  std::vector<int> sizes(spec.graph.nodes.size());
  std::ranges::transform(spec.graph.nodes, sizes.begin(), &GraphSpec::Node::devices);
  return sizes;
}

std::vector<Slot> place_ranks(const PlatformSpec& spec, const JobSize& job, uint64_t seed) {
  const Placement placement =
      spec.placement.value_or(spec.placement_list.empty() ? Placement::block : Placement::listed);
  const std::vector<int> sizes = fixed_node_sizes(spec);
  std::vector<Slot> slots =
      placement == Placement::listed
          ? listed_slots(spec, job, sizes)
          : assigned_slots(sizes.empty() ? even_loads(spec, job) : fixed_loads(spec, job, sizes), placement, seed);
  const int nodes = std::ranges::max(slots, {}, &Slot::node).node + 1;
  check_node_count(spec, nodes, spec.max_nodes);
  if (spec.cabling) check_allocation(spec, nodes);
  return slots;
}

std::optional<int> implied_nodes(const PlatformSpec& spec) {
  if (!spec.cabling) return std::nullopt;
  return spec.nodelist ? static_cast<int>(spec.cabling->allocation.size()) : spec.cabling->joined_hosts();
}

int count_nodes(const std::vector<Slot>& slots) {
  std::vector<bool> used(std::ranges::max(slots, {}, &Slot::node).node + 1);
  for (const Slot& slot : slots) used[slot.node] = true;
  return static_cast<int>(std::ranges::count(used, true));
}

}  // namespace collsim

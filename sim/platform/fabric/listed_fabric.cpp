#include "platform/fabric/listed_fabric.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "platform/fabric/switch_groups.hpp"
#include "platform/hostlist.hpp"
#include "platform/job.hpp"

namespace collsim {
namespace {

std::vector<int> leaves_of(const Cabling& cabling, int nodes) {
  std::set<int> leaves;
  for (int node = 0; node < nodes; ++node)
    for (const Cabling::Port& port : cabling.ports[cabling.allocation[node]])
      if (port.leaf != Cabling::unplugged) leaves.insert(port.leaf);
  return {leaves.begin(), leaves.end()};
}

// By trunk, whether it lies on a shortest path from one of the leaves to another.
std::vector<bool> trunks_between(const Cabling& cabling, const std::vector<int>& leaves) {
  const bool all_are_leaves = std::ssize(leaves) == cabling.switches.size();
  std::vector<bool> is_used(cabling.trunks.size(), all_are_leaves);
  if (all_are_leaves) return is_used;
  const HopRouter router(cabling.switches.size(), cabling.trunk_arcs());
  for (const int target : router.distinct(leaves))
    for (const ResourceId trunk : router.links_towards(leaves, target)) is_used[trunk] = true;
  return is_used;
}

}  // namespace

ListedFabric::ListedFabric(const PlatformSpec& spec, int nodes)
    : cabling_(spec.cabling), network_(spec.network), hop_latency_(spec.fabric.hop_latency) {
  if (const int joined = cabling_->joined_hosts(); joined < nodes)
    throw JobDoesNotFit(fmt::format("no cables lead from {} to {}; choose connected hosts with 'platform.nodelist'",
                                    host_name(joined), joined == 1 ? host_name(0) : "all the hosts before it"));
  std::map<int, int> numbers;
  for (int node = 0; node < nodes; ++node)
    domains_.push_back(
        numbers.try_emplace(cabling_->domains[cabling_->allocation[node]], numbers.size()).first->second);

  const std::vector<int> leaves = leaves_of(*cabling_, nodes);
  // A fault may name any cable, and the way round it may lead anywhere.
  const bool keeps_all = std::ranges::any_of(spec.faults, [](const Fault& fault) { return !fault.ends.empty(); });
  std::vector<Arc> steps = add_cables(leaves, keeps_all);
  if (spec.routing == Routing::spread)
    steps = add_pools_of(steps, leaves);
  else
    for (Arc& step : steps) step.capacity = Rate();  // a hash does not know which cables are slow
  router_.emplace(cabling_->switches.size(), steps);
}

// Returns those on shortest paths.
std::vector<Arc> ListedFabric::add_cables(const std::vector<int>& leaves, bool keeps_all) {
  const std::vector<Cabling::Trunk>& trunks = cabling_->trunks;
  const std::vector<bool> is_used = trunks_between(*cabling_, leaves);
  std::vector<bool> is_kept(cabling_->switches.size(), keeps_all);
  for (size_t i = 0; i < trunks.size(); ++i)
    if (is_used[i]) is_kept[trunks[i].a] = is_kept[trunks[i].b] = true;
  std::vector<Arc> used;
  for (size_t i = 0; i < trunks.size(); ++i) {
    const auto& [a, b, count, bandwidth] = trunks[i];
    if (!is_kept[a] || !is_kept[b]) continue;
    const LinkGroup links = add_links(2 * count, bandwidth * network_.efficiency, hop_latency_);
    for (ResourceId link = links.first; links.holds(link); link += 2)
      arcs_.insert(arcs_.end(), {{a, b, link, links.capacity}, {b, a, link + 1, links.capacity}});
    if (is_used[i]) used.insert(used.end(), arcs_.begin() + links.first, arcs_.end());
  }
  pools_.resize(arcs_.size(), no_link);
  return used;
}

// Returns the steps from group to group: a pool, or the only cable.
std::vector<Arc> ListedFabric::add_pools_of(const std::vector<Arc>& cables, const std::vector<int>& leaves) {
  const int switches = cabling_->switches.size();
  const SwitchGroups grouping = group_switches(switches, cables, leaves);
  std::vector<std::vector<std::string>> members(switches);
  for (int member = 0; member < switches; ++member)
    members[grouping.groups[member]].push_back(name({.number = member}));
  for (std::vector<std::string>& names : members) {
    std::ranges::sort(names, natural_less);
    pool_ends_.push_back(brief_hostlist(names));
  }

  std::map<std::pair<int, int>, std::vector<ResourceId>> between;
  for (const Arc& arc : grouping.arcs) between[{arc.from, arc.to}].push_back(arc.link);
  std::vector<Arc> steps;
  for (const auto& [groups, links] : between) {
    Arc& step = steps.emplace_back(Arc{groups.first, groups.second, links[0]});
    for (const ResourceId link : links) step.capacity += arcs_[link].capacity;
    if (links.size() == 1) continue;
    step.link = add_pools(1, step.capacity, hop_latency_).first;
    arcs_.push_back({switches + step.from, switches + step.to, step.link, step.capacity});
    for (const ResourceId link : links) pools_[link] = step.link;
  }
  pools_.resize(arcs_.size(), no_link);
  return steps;
}

void ListedFabric::route(int from, int to, uint64_t hash, Route& route) const {
  const size_t before = route.resources.size();
  router_->append_path(from, to, hash, route.resources);
  route.latency += hop_latency_ * static_cast<double>(route.resources.size() - before);
}

Fabric::Ends ListedFabric::ends(ResourceId link) const {
  return {{.number = arcs_[link].from}, {.number = arcs_[link].to}, {pools_[link], no_link}};
}

std::string ListedFabric::name(Switch named) const {
  const std::vector<std::string>& names = cabling_->switches.names();
  if (named.number == Cabling::unplugged) return "unplugged";
  return named.number < std::ssize(names) ? names[named.number] : pool_ends_[named.number - names.size()];
}

Rate ListedFabric::cable_rate(int node, int nic) const {
  return is_plugged(node, nic) ? port(node, nic).bandwidth * network_.efficiency : network_.usable();
}

std::pair<int, int> ListedFabric::joined_nics(int from, int out_nic, int to, int in_nic) const {
  const int nics = static_cast<int>(cabling_->ports[0].size());
  const auto joins = [&](int out, int in) {
    return is_plugged(from, out) && is_plugged(to, in) &&
           cabling_->components[port(from, out).leaf] == cabling_->components[port(to, in).leaf];
  };
  // The constructor has made sure that there are two.
  for (int in = in_nic;; in = (in + 1) % nics) {
    if (joins(out_nic, in)) return {out_nic, in};
    for (int step = 0; step < nics; ++step)
      if (joins((in + step) % nics, in)) return {(in + step) % nics, in};
  }
}

}  // namespace collsim

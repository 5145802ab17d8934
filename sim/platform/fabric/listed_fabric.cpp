#include "platform/fabric/listed_fabric.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "platform/fabric/switch_groups.hpp"
#include "platform/hostlist.hpp"
#include "platform/job.hpp"

namespace collsim {

ListedFabric::ListedFabric(const PlatformSpec& spec, int nodes)
    : cabling_(spec.cabling), network_(spec.network), hop_latency_(spec.fabric.hop_latency) {
  if (const int joined = cabling_->joined_hosts(); joined < nodes)
    throw JobDoesNotFit(fmt::format("no cables lead from {} to {}; choose connected hosts with 'platform.nodelist'",
                                    host_name(joined), joined == 1 ? host_name(0) : "all the hosts before it"));
  std::map<int, int> numbers;
  for (int node = 0; node < nodes; ++node)
    domains_.push_back(
        numbers.try_emplace(cabling_->domains[cabling_->allocation[node]], numbers.size()).first->second);

  for (const Cabling::Trunk& trunk : cabling_->trunks) {
    const LinkGroup links = add_links(2 * trunk.count, trunk.bandwidth * network_.efficiency, hop_latency_);
    for (ResourceId link = links.first; links.holds(link); link += 2)
      arcs_.insert(arcs_.end(),
                   {{trunk.a, trunk.b, link, links.capacity}, {trunk.b, trunk.a, link + 1, links.capacity}});
  }
  pools_.resize(arcs_.size(), no_link);
  if (spec.routing == Routing::spread)
    pool_cables(nodes);
  else
    router_.emplace(cabling_->switches.size(), arcs_, Router::Goal::fewest_hops_alone);
}

void ListedFabric::pool_cables(int nodes) {
  std::set<int> leaves;
  for (int node = 0; node < nodes; ++node)
    for (const Cabling::Port& plug : cabling_->ports[cabling_->allocation[node]])
      if (plug.leaf != Cabling::unplugged) leaves.insert(plug.leaf);
  const int switches = cabling_->switches.size();
  const SwitchGroups grouping = group_switches(switches, arcs_, {leaves.begin(), leaves.end()});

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
  router_.emplace(switches, steps, Router::Goal::fewest_hops);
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

#include "diagnosis/parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "platform/cabling.hpp"
#include "platform/hostlist.hpp"
#include "platform/platform.hpp"

namespace collsim {
namespace {

using PartName = std::pair<PartKind, std::string>;

std::optional<int> number_in_fabric(const std::string& host, const Cabling& cabling) {
  const std::optional<int> number = cabling.hosts.find(host);
  return number ? number : cabling.hosts.find(host.substr(0, host.find('.')));
}

// A listed fabric with a node for each host of the logs.
class FabricOfLogs {
 public:
  FabricOfLogs(PlatformSpec spec, const std::set<std::string>& hosts, std::vector<std::string>& warnings) {
    const auto cabling = std::make_shared<Cabling>(*spec.cabling);
    cabling->allocation.clear();
    std::vector<std::string> unknown;
    for (const std::string& host : hosts)
      if (const std::optional<int> number = number_in_fabric(host, *cabling)) {
        const auto place = std::ranges::find(cabling->allocation, *number);
        nodes_[host] = static_cast<Rank>(place - cabling->allocation.begin());
        if (place == cabling->allocation.end()) cabling->allocation.push_back(*number);
      } else {
        unknown.push_back(host);
      }
    if (!unknown.empty())
      warnings.push_back("the platform's fabric does not list " + brief_hostlist(unknown) +
                         ", so their switches are unknown");
    const int nodes = static_cast<int>(cabling->allocation.size());
    if (nodes < 2) return;
    spec.cabling = cabling;
    // Which of equal paths a run took is not known, so they count as one.
    spec.routing = Routing::spread;
    spec.placement = Placement::block;
    spec.faults.clear();
    try {
      platform_.emplace(std::move(spec), JobSize{nodes, nodes, 1});
    } catch (const JobDoesNotFit& error) {
      warnings.push_back(fmt::format("no switch or link can be blamed, since {}", error.what()));
    }
  }

  // Along a ring of the hosts, on every rail.
  void add_parts(const std::vector<std::string>& hosts, std::set<PartName>& parts) const {
    if (!platform_ || hosts.size() < 2) return;
    const Cabling& cabling = *platform_->spec().cabling;
    Route route;
    for (size_t i = 0; i < hosts.size(); ++i) {
      const auto from = nodes_.find(hosts[i]);
      const auto to = nodes_.find(hosts[(i + 1) % hosts.size()]);
      if (from == nodes_.end()) continue;
      for (const Cabling::Port& port : cabling.ports[cabling.allocation[from->second]])
        if (port.leaf != Cabling::unplugged) parts.emplace(PartKind::leaf, cabling.switches.names()[port.leaf]);
      if (to == nodes_.end() || to->second == from->second) continue;
      for (int rail = 0; rail < platform_->spec().node.nics; ++rail) {
        platform_->route(from->second, to->second, rail, route);
        for (const ResourceId id : route.resources)
          if (const Link link = platform_->network().link(id); link.kind == LinkKind::between_switches)
            parts.emplace(PartKind::link, std::min(link.from, link.to) + " > " + std::max(link.from, link.to));
      }
    }
  }

 private:
  std::map<std::string, Rank> nodes_;
  std::optional<Platform> platform_;
};

}  // namespace

std::vector<ClusterPart> parts_used_by(const std::vector<TimedRun>& runs, std::vector<std::string>& warnings) {
  std::set<std::string> hosts;
  for (const TimedRun& run : runs) hosts.insert(run.last().hosts.begin(), run.last().hosts.end());
  std::optional<FabricOfLogs> fabric;
  if (!hosts.empty() && runs[0].last().point.platform->cabling)
    fabric.emplace(*runs[0].last().point.platform, hosts, warnings);
  std::map<PartName, std::vector<size_t>> users;
  for (size_t run = 0; run < runs.size(); ++run) {
    std::set<PartName> used;
    for (const std::string& host : runs[run].last().hosts) used.emplace(PartKind::host, host);
    if (fabric) fabric->add_parts(runs[run].last().hosts, used);
    for (const PartName& part : used) users[part].push_back(run);
  }
  std::vector<ClusterPart> parts;
  parts.reserve(users.size());
  for (auto& [part, own] : users) parts.push_back({part.first, part.second, std::move(own)});
  return parts;
}

std::string cables_of(const std::string& host, const PlatformSpec& spec) {
  const std::optional<int> number = spec.cabling ? number_in_fabric(host, *spec.cabling) : std::nullopt;
  if (!number) return "";
  std::vector<std::string> leaves;
  const std::vector<Cabling::Port>& ports = spec.cabling->ports[*number];
  for (size_t nic = 0; nic < ports.size(); ++nic) {
    if (ports[nic].leaf == Cabling::unplugged)
      return fmt::format("In the fabric's description, its NIC {} has no cable.", nic);
    const std::string& leaf = spec.cabling->switches.names()[ports[nic].leaf];
    if (ports[nic].bandwidth < spec.network.bandwidth)
      return fmt::format("In the fabric's description, the cable from its NIC {} to {} runs at {}, and most at {}.",
                         nic, leaf, to_string(ports[nic].bandwidth), to_string(spec.network.bandwidth));
    if (std::ranges::count(leaves, leaf) == 0) leaves.push_back(leaf);
  }
  return "It is cabled to " + brief_hostlist(leaves) + ".";
}

}  // namespace collsim

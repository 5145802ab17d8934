#include "report/platform_text.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/text.hpp"
#include "platform/cabling.hpp"
#include "platform/hostlist.hpp"
#include "platform/tier_rates.hpp"
#include "report/text_table.hpp"

namespace collsim {
namespace {

constexpr size_t label_width = 11;

std::string entry(const std::string& name, const std::string& text) {
  return wrapped(fmt::format("{:<{}}{}", name, label_width, text), label_width);
}

std::string rate_and_latency(const LinkSpec& link) {
  return fmt::format("{} ({} usable), {}", to_string(link.bandwidth), to_string(link.usable()),
                     to_string(link.latency));
}

std::string describe_node(const PlatformSpec& spec, const NodeOutline& outline) {
  const NodeSpec& node = spec.node;
  std::string text = counted(node.devices, node.gpu == Gpu::none ? "device" : name_of(node.gpu) + " GPU");
  if (node.devices == 1 && node.domain == 1) return text;
  if (node.wiring == NodeWiring::fabric) return text + ", each a point of the fabric";
  if (node.wiring == NodeWiring::pcie) return text + " on PCIe";
  text += node.wiring == NodeWiring::hub ? " on a switch" : node.mesh.empty() ? " in a full mesh" : " in a mesh";
  if (outline.multicast) text += " with multicast";
  if (node.domain > 1) text += fmt::format(", which {} nodes share", node.domain);
  return fmt::format("{}; {} links of {}", text, node.link.tier, rate_and_latency(node.link));
}

std::string describe_nics(const PlatformSpec& spec, const NodeOutline& node) {
  std::string text =
      fmt::format("{} a node; {} links of {}", node.nics, spec.network.tier, rate_and_latency(spec.network));
  if (node.nics == 1) return text;
  std::vector<std::string> affinities;
  for (size_t first = 0, last = 0; first < node.nearest_nics.size(); first = ++last) {
    while (last + 1 < node.nearest_nics.size() && node.nearest_nics[last + 1] == node.nearest_nics[first]) ++last;
    affinities.push_back(fmt::format("{}{}:{}", first, last > first ? fmt::format("-{}", last) : "",
                                     fmt::join(node.nearest_nics[first], ",")));
  }
  return fmt::format("{}; nearest by device{} {}", text, node.nics_on_cpu ? ", through a CPU," : "",
                     join(affinities, " "));
}

std::string describe_cabling(const Cabling& cabling) {
  int64_t cables = 0;
  for (const Cabling::Trunk& trunk : cabling.trunks) cables += trunk.count;
  const int switches = cabling.switches.size();
  return fmt::format("{} on {} {}, with {} between switches", counted(cabling.hosts.size(), "host"), switches,
                     switches == 1 ? "switch" : "switches", counted(cables, "cable"));
}

std::string describe_routing(const PlatformSpec& spec) {
  return fmt::format("{} a hop; {} routing{}", to_string(spec.fabric.hop_latency), name_of(spec.routing),
                     spec.pxn ? " with PXN" : "");
}

std::string describe_fabric(const PlatformSpec& spec, const Machine& machine) {
  const FabricSpec& fabric = spec.fabric;
  if (fabric.topology == Topology::one_switch) return "one switch";
  if (spec.cabling) return describe_cabling(*spec.cabling) + "; " + describe_routing(spec);
  if (fabric.is_grid()) {
    const std::string grid = fmt::format("{} {}", fmt::join(machine.torus, "x"), machine.wraps ? "torus" : "mesh");
    if (spec.node.wiring != NodeWiring::fabric) return fmt::format("{}; {} a hop", grid, to_string(fabric.hop_latency));
    return fmt::format("{}; {} links of {}", grid, spec.network.tier, rate_and_latency(spec.network));
  }
  const bool has_rails = fabric.rails && fabric.topology == Topology::fat_tree;
  std::string text =
      fmt::format("{}{}; {} a leaf at {:.3g}:1", has_rails ? "rail-optimised " : "", name_of(fabric.topology),
                  counted(fabric.nodes_per_leaf, "node"), fabric.oversubscription);
  if (fabric.nodes_per_group)
    text += fmt::format(", {} a group at {:.3g}:1", *fabric.nodes_per_group, fabric.core_oversubscription);
  return text + "; " + describe_routing(spec);
}

std::string describe_cluster(const PlatformSpec& spec, const Machine& machine) {
  std::string text = entry("node", describe_node(spec, machine.node));
  if (spec.node.pcie.link.bandwidth > Rate())
    text += entry("PCIe", "links of " + rate_and_latency(spec.node.pcie.link));
  if (spec.node.wiring != NodeWiring::fabric) text += entry("NICs", describe_nics(spec, machine.node));
  text += entry("fabric", describe_fabric(spec, machine) + (machine.fabric_reduces ? "; switches sum (SHARP)" : ""));
  if (!spec.dcn.exists()) return text;
  return text + entry("DCN", fmt::format("{} at {:.3g}:1; a host's link is {}",
                                         counted(std::ssize(machine.groups_by(&Slot::pod)), "pod"),
                                         spec.dcn.oversubscription, rate_and_latency(spec.dcn.link)));
}

std::string describe_hosts(std::vector<std::string> names) {
  std::ranges::sort(names, natural_less);
  return brief_hostlist(names);
}

std::string describe_job(const Platform& platform) {
  std::string text = fmt::format("{} on {}", counted(platform.ranks(), "rank"), counted(platform.nodes(), "node"));
  const Cabling* cabling = platform.spec().cabling.get();
  if (!cabling) return text;
  std::vector<std::string> hosts;
  for (const std::vector<Rank>& ranks : platform.machine().groups_by(&Slot::node))
    hosts.push_back(cabling->hosts.names()[cabling->allocation[platform.machine().slots[ranks[0]].node]]);
  return text + ": " + brief_hostlist(hosts);
}

std::string describe_fault(const Fault& fault) {
  const std::string subject =
      fault.rank             ? fmt::format("rank {}", *fault.rank)
      : !fault.hosts.empty() ? "each cable of " + describe_hosts({fault.hosts.begin(), fault.hosts.end()})
      : fault.device         ? fmt::format("device {}", *fault.device)
                             : (fault.ends.size() == 1 ? "each link of " : "") + join(fault.ends, " > ");
  return fault.speed == 0 ? subject + " is dead" : fmt::format("{} runs at {:.3g} %", subject, 100 * fault.speed);
}

std::string tier_name(const Platform& platform, const TierRate& tier) {
  if (tier.kind == LinkKind::pcie) return platform.spec().node.pcie.link.tier;
  if (tier.kind == LinkKind::between_sockets) return "between sockets";
  return platform.network().tiers()[tier.tier] + (tier.kind == LinkKind::between_switches ? " between switches" : "");
}

// Where a platform gives PCIe no rate, its links have one that never limits.
bool has_rate(const NodeSpec& node, LinkKind kind) {
  if (kind == LinkKind::between_sockets && node.pcie.socket_bandwidth) return true;
  return kind >= LinkKind::plain || node.pcie.link.bandwidth > Rate();
}

std::string describe_tiers(const Platform& platform) {
  constexpr double rounding = 1e-9;
  std::vector<Column> columns{{"tier"}, {"usable a link", {}, true}, {"for each rank", {}, true}};
  TierRate binding;
  for (const TierRate& tier : tier_rates(platform)) {
    if (!has_rate(platform.spec().node, tier.kind)) continue;
    const std::string slowest = to_string(tier.slowest);
    const std::string fastest = to_string(tier.fastest);
    add_row(columns,
            {tier_name(platform, tier), slowest == fastest ? slowest : fmt::format("{} to {}", slowest, fastest),
             tier.busiest == no_link ? "not crossed" : to_string(tier.per_rank)});
    if (tier.per_rank < binding.per_rank * (1 - rounding)) binding = tier;
  }
  std::string table = columns[0].cells.empty() ? "" : "\n" + text_table(columns);
  if (binding.busiest == no_link) return table;
  return entry("bottleneck", fmt::format("{} binds, at {} for each rank: {}", tier_name(platform, binding),
                                         to_string(binding.per_rank), platform.network().link_name(binding.busiest))) +
         table;
}

std::string table_of(const Network& network, const std::vector<ResourceId>& ids) {
  std::vector<Column> columns{{"link"}, {"tier"}, {"usable", {}, true}, {"latency", {}, true}};
  for (const ResourceId id : ids) {
    const Link link = network.link(id);
    add_row(columns, {network.link_name(id) + (link.is_pool ? " (pool)" : ""), network.tiers()[link.tier],
                      link.is_dead ? "dead" : to_string(link.capacity), to_string(link.latency)});
  }
  return text_table(columns);
}

}  // namespace

std::string platform_summary(const Platform& platform) {
  const PlatformSpec& spec = platform.spec();
  std::string text = entry("platform", spec.name + (spec.description.empty() ? "" : ": " + spec.description));
  text += entry("job", describe_job(platform));
  if (spec.foreign.file)
    text += entry("machine", counted(spec.foreign.hosts, "host") + ", routed by SimGrid");
  else if (!spec.graph.nodes.empty())
    text += entry("machine", fmt::format("{} and {}, listed", counted(std::ssize(spec.graph.nodes), "node"),
                                         counted(platform.link_count() / 2, "link")));
  else
    text += describe_cluster(spec, platform.machine());
  for (const Fault& fault : spec.faults) text += entry("fault", describe_fault(fault));
  if (const std::optional<Rate> bisection = bisection_bandwidth(platform))
    text += entry("bisection", to_string(*bisection) + " usable, each way");
  return text + describe_tiers(platform);
}

std::string route_table(const Platform& platform, Rank from, Rank to, int rail) {
  const Network& network = platform.network();
  Route route;
  platform.route(from, to, rail, route);
  Rate narrowest = unlimited;
  for (const ResourceId id : route.resources) narrowest = std::min(narrowest, platform.capacities()[id]);
  return fmt::format("rank {} ({}) to rank {} ({}): {}, {}\n", from, network.device_name(platform.device(from)), to,
                     network.device_name(platform.device(to)), to_string(narrowest), to_string(route.latency)) +
         table_of(network, route.resources);
}

std::string link_table(const Platform& platform) {
  std::vector<ResourceId> ids(platform.link_count());
  std::iota(ids.begin(), ids.end(), 0);
  return table_of(platform.network(), ids);
}

}  // namespace collsim

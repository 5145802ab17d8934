#include "run/lower_bound.hpp"

#include <fmt/core.h>

#include <set>

#include "libraries/library.hpp"
#include "platform/software.hpp"
#include "run/narrowest_cut.hpp"

namespace collsim {
namespace {

using Group = std::vector<Rank>;  // ascending

// Beyond this many routes between all pairs, only the root's part of the machine is looked at.
constexpr int64_t most_routes = 1'100'000;

// What must leave a group of ranks, or enter it. Summing or copying on the way cannot make it less.
Bytes must_cross(const Call& call, const Group& group, bool outward) {
  const CollectiveDefinition& definition = call.definition();
  if (!definition.has_size()) return {};
  std::vector<bool> sends(call.ranks, !outward);
  for (const Rank rank : group) sends[rank] = outward;
  std::vector<int64_t> senders_before{0};
  for (const bool is_sender : sends) senders_before.push_back(senders_before.back() + (is_sender ? 1 : 0));

  // Receivers that want the same data can share one copy of it.
  int64_t all = 0;
  int64_t most = 0;
  for (Rank rank = 0; rank < call.ranks; ++rank) {
    if (sends[rank] || !definition.output.is_on(call.member(rank))) continue;
    const Range sources = definition.sources(call.member(rank));
    const int64_t across = senders_before[sources.end] - senders_before[sources.begin];
    const int64_t blocks = definition.sums ? std::min<int64_t>(across, 1) : across;
    all += blocks;
    most = std::max(most, blocks);
  }
  return call.element * call.count * (definition.input.has_block_per_rank ? all : most);
}

struct Border {
  Seconds latency{std::numeric_limits<double>::infinity()};
  Rate rate;
};

int rails_of(const Platform& platform) { return platform.machine().node.nics > 1 ? platform.machine().node.nics : 0; }

// Taking one link of every route gives a set that all traffic must pass. It tries the nearest and the narrowest.
Border border_of(const Platform& platform, const Group& group, bool outward) {
  const auto capacity = [&](ResourceId link) { return platform.capacities()[link]; };
  Border border{.rate = unlimited};
  std::array<std::set<ResourceId>, 2> cuts;
  Route route;
  for (Rank other = 0; other < platform.ranks(); ++other) {
    if (std::ranges::binary_search(group, other)) continue;
    for (const Rank member : group)
      for (int rail = any_rail; rail < rails_of(platform); ++rail) {
        platform.route(outward ? member : other, outward ? other : member, rail, route);
        if (route.resources.empty()) return {Seconds(), unlimited};
        if (!outward) std::ranges::reverse(route.resources);
        border.latency = std::min(border.latency, route.latency);
        cuts[0].insert(route.resources.front());
        cuts[1].insert(std::ranges::min(route.resources, {}, capacity));
      }
  }
  for (const std::set<ResourceId>& cut : cuts) {
    Rate total;
    for (const ResourceId link : cut) total += capacity(link);
    border.rate = std::min(border.rate, total);
  }
  return border;
}

struct Level {
  std::string name;
  std::vector<Group> groups;
  bool switch_reduces = false;
};

std::vector<LowerBound> bounds_at(const Level& level, const Call& call, const Platform& platform) {
  const bool sees_all = int64_t{call.ranks} * call.ranks * (rails_of(platform) + 1) <= most_routes;
  const auto parts = std::ssize(level.groups);
  std::vector<LowerBound> bounds;
  Border all;
  for (int64_t part = 0; part < parts; ++part) {
    const Group& group = level.groups[part];
    if (!sees_all && !std::ranges::binary_search(group, call.root)) continue;
    for (const bool outward : {true, false}) {
      const Bytes bytes = must_cross(call, group, outward);
      if (bytes == Bytes() && call.collective != Collective::barrier) continue;
      const Border border = border_of(platform, group, outward);
      const std::string crossing = fmt::format("{} {} {}", outward ? "leave" : "enter", level.name, part);
      bounds.push_back({border.latency, bytes, border.rate, crossing});
      if (outward) all = {std::min(all.latency, border.latency), all.rate + border.rate};
    }
  }
  // Unless a switch sums, every element is sent parts - 1 times to be summed, and as often to be shared.
  if (call.collective == Collective::allreduce && sees_all && !level.switch_reduces && !bounds.empty())
    bounds.push_back({all.latency, call.size() * 2 * (parts - 1) / parts, all.rate / static_cast<double>(parts),
                      "leave the average " + level.name});
  return bounds;
}

}  // namespace

std::optional<LowerBound> lower_bound(const Call& call, const Platform& platform, Library library) {
  if ((!call.definition().has_size() && call.collective != Collective::barrier) || call.uneven) return std::nullopt;
  const Machine& machine = platform.machine();
  std::array levels{Level{"rank", {}, machine.node.multicast || machine.fabric_reduces},
                    Level{"node", machine.groups_by(&Slot::domain), machine.fabric_reduces},
                    Level{"pod", machine.groups_by(&Slot::pod)}};
  for (Rank rank = 0; rank < call.ranks; ++rank) levels[0].groups.push_back({rank});
  if (std::ssize(levels[1].groups) != platform.nodes()) levels[1].name = "domain";

  const SoftwareStack& software = *platform.spec().software;
  const Seconds saved = module_of(library).latency_saved(platform.spec(), call.collective);
  std::optional<LowerBound> highest;
  const auto consider = [&](LowerBound bound, double margin) {
    bound.latency = (std::max(Seconds(), bound.latency - saved) + module_of(library).software(software).call_overhead) *
                    software.delay_scale;
    if (!highest || bound.time() > highest->time() * margin) highest = bound;
  };
  for (const Level& level : levels)
    if (level.groups.size() > 1)
      for (const LowerBound& bound : bounds_at(level, call, platform)) consider(bound, 1);
  // Where both find the same border, a level's name says more than a list of links.
  if (const std::optional<LowerBound> cut = narrowest_cut(call, platform)) consider(*cut, 1 + 1e-6);
  return highest;
}

}  // namespace collsim

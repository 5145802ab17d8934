#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "core/units.hpp"

namespace collsim {

/// Something that flows share: one direction of a link, or a part of a device.
using ResourceId = uint32_t;
/// A device's number across the machine.
using DeviceId = int32_t;

constexpr int any_rail = -1;
constexpr ResourceId no_link = std::numeric_limits<ResourceId>::max();

struct Route {
  std::vector<ResourceId> resources;  ///< in the order crossed
  Seconds latency;
  int tier = 0;  ///< the outermost that it reaches; an index into Network::tiers()
};

/// Tells apart the links that results count under one tier, from the inside out.
enum class LinkKind { pcie, between_sockets, plain, between_switches };

/// One direction of a link, in full. It is slow to make, and so not for routing.
struct Link {
  std::string from;
  std::string to;  ///< empty if the link's ends are unknown; `from` is then its own name
  Rate capacity;
  Seconds latency;
  int tier = 0;
  /// Under ideal spreading, flows cross pools of parallel links in place of their members.
  std::array<ResourceId, 2> pools{no_link, no_link};
  bool is_pool = false;
  bool is_dead = false;
  LinkKind kind = LinkKind::plain;
  std::string host;  ///< whose cable to the network it is, if any
};

/// The links of a machine, and the way from one device to another.
class Network {
 public:
  virtual ~Network() = default;

  /// The usable rate of each direction of each link, by ResourceId.
  virtual std::vector<Rate> capacities() const = 0;
  virtual Link link(ResourceId id) const = 0;
  /// "node3.nic0 > leaf1"
  std::string link_name(ResourceId id) const {
    const Link named = link(id);
    return named.to.empty() ? named.from : named.from + " > " + named.to;
  }
  /// As the ends of its links have it.
  virtual std::string device_name(DeviceId device) const = 0;
  /// Innermost first: "nvlink", "infiniband".
  virtual const std::vector<std::string>& tiers() const = 0;
  /// Overwrites `route`. Between nodes, `rail` names the NIC to use at both ends; with any_rail each end uses its own.
  void route(DeviceId from, DeviceId to, int rail, Route& route) const { draw_route(from, to, rail, 0, route); }
  /// The same. Where a hash chooses among equal routes, each `draw` chooses afresh.
  virtual void draw_route(DeviceId from, DeviceId to, int rail, int draw, Route& route) const = 0;
  /// Whether it is either direction of a NIC's link to the network.
  virtual bool is_nic_link(ResourceId /*id*/) const { return false; }
  /// Those of the two NICs on a route between nodes; if it has none, its first link and its last.
  std::array<ResourceId, 2> nic_links(const Route& route) const {
    const std::vector<ResourceId>& links = route.resources;
    const auto is_nic = [&](ResourceId id) { return is_nic_link(id); };
    const auto out = std::ranges::find_if(links, is_nic);
    if (out == links.end()) return {links.front(), links.back()};
    return {*out, *std::find_if(links.rbegin(), links.rend(), is_nic)};
  }
};

/// What a flow's choice among equal routes depends on.
constexpr uint64_t flow_hash(uint64_t seed, DeviceId from, DeviceId to, int rail, int draw) {
  const auto pair = [](uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; };
  return mix(mix(seed, pair(from, to)), pair(rail, draw));
}

}  // namespace collsim

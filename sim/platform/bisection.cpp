#include "platform/bisection.hpp"

#include "platform/graph.hpp"
#include "platform/vertices.hpp"

namespace collsim {

std::optional<Rate> bisection_bandwidth(const Platform& platform) {
  if (platform.ranks() < 2 || platform.spec().foreign.file) return std::nullopt;
  const Network& network = platform.network();
  std::vector<DeviceId> devices(platform.ranks());
  for (Rank rank = 0; rank < platform.ranks(); ++rank) devices[rank] = platform.device(rank);
  std::ranges::sort(devices);

  Vertices vertices;
  std::array<std::vector<int>, 2> halves;
  Route route;
  int outermost = 0;
  for (size_t i = 0; i < devices.size(); ++i) {
    halves[i < devices.size() / 2 ? 0 : 1].push_back(vertices[network.device_name(devices[i])]);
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

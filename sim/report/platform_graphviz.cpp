#include "report/platform_graphviz.hpp"

#include <fmt/core.h>

#include <set>

#include "platform/vertices.hpp"

namespace collsim {
namespace {

// Graphviz reads backslashes and HTML entities in a label.
std::string label(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c == '&' ? "&amp;" : c == '\n' ? "\\n" : std::string(1, c);
  }
  return "label=\"" + escaped + "\"";
}

// Both directions of a link are alike, so one stands for the two.
std::string edges_of_links(const Platform& platform, Vertices& vertices) {
  std::string text;
  for (ResourceId id = 0; id < platform.link_count(); ++id) {
    const Link link = platform.network().link(id);
    if (link.is_pool) continue;
    const int from = vertices[link.from];
    const int to = vertices[link.to];
    if (from < to)
      text += fmt::format("  v{} -- v{} [{}{}];\n", from, to, label(link.is_dead ? "dead" : to_string(link.capacity)),
                          link.is_dead ? ", style=dashed, color=red" : "");
  }
  return text;
}

// Where links have no known ends, they become the vertices, joined in the order in which routes cross them.
std::string edges_along_routes(const Platform& platform, Vertices& vertices) {
  std::set<std::pair<int, int>> edges;
  Route route;
  for (Rank from = 0; from < platform.ranks(); ++from)
    for (Rank to = 0; to < platform.ranks(); ++to) {
      if (from == to) continue;
      platform.route(from, to, any_rail, route);
      int at = from;
      for (const ResourceId id : route.resources) {
        const int next = vertices[platform.network().link_name(id) + "\n" + to_string(platform.capacities()[id])];
        edges.insert(std::minmax(at, next));
        at = next;
      }
      edges.insert(std::minmax(at, to));
    }
  std::string text;
  for (const auto& [from, to] : edges) text += fmt::format("  v{} -- v{};\n", from, to);
  return text;
}

}  // namespace

std::string platform_graphviz(const Platform& platform) {
  Vertices vertices;  // the ranks' devices first, so that each has its rank's number
  for (Rank rank = 0; rank < platform.ranks(); ++rank) vertices[platform.network().device_name(platform.device(rank))];
  const std::string edges =
      platform.spec().foreign.file ? edges_along_routes(platform, vertices) : edges_of_links(platform, vertices);
  std::string text = fmt::format("graph platform {{\n  {};\n  overlap=false;\n", label(platform.spec().name));
  for (int vertex = 0; vertex < vertices.size(); ++vertex) {
    const std::string& name = vertices.names()[vertex];
    text += vertex < platform.ranks()
                ? fmt::format("  v{} [shape=box, {}];\n", vertex, label(fmt::format("{}\nrank {}", name, vertex)))
                : fmt::format("  v{} [{}];\n", vertex, label(name));
  }
  return text + edges + "}\n";
}

}  // namespace collsim

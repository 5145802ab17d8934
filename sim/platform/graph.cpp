#include "platform/graph.hpp"

// GCC 12 takes the empty optional inside Boost's edge iterator for an uninitialised value.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>

#include <cmath>
#include <unordered_map>

namespace collsim {
namespace {

// Whole numbers, so that equal paths tie exactly.
using Cost = int64_t;

constexpr Cost unreachable = std::numeric_limits<Cost>::max();
constexpr size_t max_kept_distances = 8 << 20;

struct Step {
  Cost cost = 0;
  ResourceId link = 0;
};

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Step>;

Cost cost_of(Rate capacity, Rate slowest, Router::Goal goal) {
  constexpr double scale = 1 << 24;
  constexpr Cost hop = Cost{1} << 38;
  return (goal == Router::Goal::fewest_hops ? hop : 1) + std::llround(scale * (slowest / capacity));
}

}  // namespace

struct Router::Search {
  Graph forward;
  Graph backward;
  std::unordered_map<int, std::vector<Cost>> kept;

  const std::vector<Cost>& distances_to(int target) {
    if (const auto known = kept.find(target); known != kept.end()) return known->second;
    const size_t vertices = num_vertices(backward);
    if (kept.size() * vertices > max_kept_distances) kept.clear();
    std::vector<Cost>& distances = kept[target] = std::vector<Cost>(vertices);
    boost::dijkstra_shortest_paths_no_color_map(
        backward, target, boost::weight_map(get(&Step::cost, backward)).distance_map(distances.data()));
    return distances;
  }
};

Router::Router(int vertices, const std::vector<Arc>& arcs, Goal goal)
    : search_(new Search{Graph(vertices), Graph(vertices)}) {
  Rate slowest = unlimited;
  for (const Arc& arc : arcs) slowest = std::min(slowest, arc.capacity);
  for (const Arc& arc : arcs) {
    const Step step{cost_of(arc.capacity, slowest, goal), arc.link};
    add_edge(arc.from, arc.to, step, search_->forward);
    add_edge(arc.to, arc.from, step, search_->backward);
  }
}

Router::~Router() = default;

bool Router::reaches(int from, int to) const { return search_->distances_to(to)[from] != unreachable; }

void Router::append_path(int from, int to, uint64_t hash, std::vector<ResourceId>& links) const {
  const std::vector<Cost>& distances = search_->distances_to(to);
  const Graph& graph = search_->forward;
  for (int at = from; at != to;) {
    Graph::edge_descriptor chosen;
    uint64_t best_lot = 0;
    for (const auto& edge : boost::make_iterator_range(out_edges(at, graph))) {
      if (distances[target(edge, graph)] != distances[at] - graph[edge].cost) continue;
      const uint64_t lot = mix(hash, graph[edge].link);
      if (lot < best_lot) continue;
      best_lot = lot;
      chosen = edge;
    }
    links.push_back(graph[chosen].link);
    at = static_cast<int>(target(chosen, graph));
  }
}

Rate max_flow(int vertices, const std::vector<Arc>& arcs, const std::vector<int>& sources,
              const std::vector<int>& sinks) {
  using Edge = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>::edge_descriptor;
  struct Pipe {
    double capacity = 0;
    double residual = 0;
    Edge reverse;
  };
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Pipe> graph(vertices + 2);
  const auto connect = [&](int from, int to, Rate capacity) {
    const Edge there = add_edge(from, to, {capacity.value()}, graph).first;
    graph[there].reverse = add_edge(to, from, {.reverse = there}, graph).first;
  };
  const int source = vertices;
  const int sink = vertices + 1;
  std::vector<Rate> touching(vertices);
  for (const Arc& arc : arcs) {
    connect(arc.from, arc.to, arc.capacity);
    touching[arc.from] += arc.capacity;
    touching[arc.to] += arc.capacity;
  }
  for (const int vertex : sources) connect(source, vertex, touching[vertex]);
  for (const int vertex : sinks) connect(vertex, sink, touching[vertex]);
  return Rate(boost::boykov_kolmogorov_max_flow(graph, get(&Pipe::capacity, graph), get(&Pipe::residual, graph),
                                                get(&Pipe::reverse, graph), get(boost::vertex_index, graph), source,
                                                sink));
}

}  // namespace collsim

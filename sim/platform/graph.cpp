#include "platform/graph.hpp"

#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/range/iterator_range_core.hpp>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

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

template <class Edge>
using GraphOf = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Edge, boost::no_property,
                                                   uint32_t, uint32_t>;
using Graph = GraphOf<Step>;
using Ends = std::vector<std::pair<uint32_t, uint32_t>>;

template <class Edge>
GraphOf<Edge> graph_of(int vertices, const Ends& ends, const std::vector<Edge>& edges) {
  return {boost::edges_are_unsorted_multi_pass, ends.begin(), ends.end(), edges.begin(),
          static_cast<uint32_t>(vertices)};
}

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
  std::vector<Graph::edge_descriptor> equals;

  const std::vector<Cost>& distances_to(int target) {
    if (const auto known = kept.find(target); known != kept.end()) return known->second;
    const size_t vertices = num_vertices(backward);
    if (kept.size() * vertices > max_kept_distances) kept.clear();
    std::vector<Cost>& distances = kept[target] = std::vector<Cost>(vertices);
    boost::dijkstra_shortest_paths_no_color_map(
        backward, target, boost::weight_map(get(&Step::cost, backward)).distance_map(distances.data()));
    return distances;
  }

  // At each vertex, `choose` picks among the edges that lie on a best path.
  template <class Choose>
  void follow(int from, int to, std::vector<ResourceId>& links, Choose choose) {
    const std::vector<Cost>& distances = distances_to(to);
    for (uint32_t at = from; std::cmp_not_equal(at, to);) {
      equals.clear();
      for (const auto& edge : boost::make_iterator_range(out_edges(at, forward)))
        if (distances[target(edge, forward)] == distances[at] - forward[edge].cost) equals.push_back(edge);
      const Graph::edge_descriptor chosen = choose(at, equals);
      links.push_back(forward[chosen].link);
      at = target(chosen, forward);
    }
  }
};

Router::Router(int vertices, const std::vector<Arc>& arcs, Goal goal) : search_(std::make_unique<Search>()) {
  Rate slowest = unlimited;
  for (const Arc& arc : arcs) slowest = std::min(slowest, arc.capacity);
  Ends ends;
  std::vector<Step> steps;
  for (const Arc& arc : arcs) {
    ends.emplace_back(arc.from, arc.to);
    steps.push_back({cost_of(arc.capacity, slowest, goal), arc.link});
  }
  search_->forward = graph_of(vertices, ends, steps);
  for (auto& [from, to] : ends) std::swap(from, to);
  search_->backward = graph_of(vertices, ends, steps);
}

Router::~Router() = default;

bool Router::reaches(int from, int to) const { return search_->distances_to(to)[from] != unreachable; }

void Router::append_path(int from, int to, uint64_t hash, std::vector<ResourceId>& links) const {
  const Graph& graph = search_->forward;
  search_->follow(from, to, links, [&](uint32_t /*at*/, const std::vector<Graph::edge_descriptor>& edges) {
    return std::ranges::max(edges, {}, [&](const auto& edge) { return mix(hash, graph[edge].link); });
  });
}

void Router::append_path_in_turn(int from, int to, uint64_t hash, int turn, std::vector<ResourceId>& links) const {
  search_->follow(from, to, links, [&](uint32_t at, const std::vector<Graph::edge_descriptor>& edges) {
    return edges[(mix(hash, at) % edges.size() + turn) % edges.size()];
  });
}

std::vector<int> components(int vertices, const std::vector<Arc>& arcs) {
  Ends ends;
  for (const Arc& arc : arcs) ends.emplace_back(arc.from, arc.to);
  std::vector<int> numbers(vertices);
  const Graph graph = graph_of(vertices, ends, std::vector<Step>(ends.size()));
  boost::strong_components(graph, boost::make_iterator_property_map(numbers.begin(), get(boost::vertex_index, graph)));
  return numbers;
}

Rate max_flow(int vertices, const std::vector<Arc>& arcs, const std::vector<int>& sources,
              const std::vector<int>& sinks) {
  using Edge = GraphOf<boost::no_property>::edge_descriptor;
  struct Pipe {
    double capacity = 0;
    double residual = 0;
    uint32_t number = 0;  ///< its reverse has this number, but for the last bit
    Edge reverse;
  };
  // All sources are one vertex, and so are all sinks.
  std::vector<uint32_t> merged(vertices);
  std::iota(merged.begin(), merged.end(), 0);
  for (const int vertex : sources) merged[vertex] = sources[0];
  for (const int vertex : sinks) merged[vertex] = sinks[0];

  Ends ends;
  std::vector<Pipe> pipes;
  ends.reserve(2 * arcs.size());
  pipes.reserve(2 * arcs.size());
  for (const Arc& arc : arcs) {
    if (merged[arc.from] == merged[arc.to]) continue;
    for (const auto& way : {std::pair(arc.from, arc.to), std::pair(arc.to, arc.from)}) {
      pipes.push_back({.capacity = arc.capacity.value(), .number = static_cast<uint32_t>(ends.size())});
      ends.emplace_back(merged[way.first], merged[way.second]);
    }
  }
  GraphOf<Pipe> graph = graph_of(vertices, std::exchange(ends, {}), std::exchange(pipes, {}));
  std::vector<Edge> numbered(num_edges(graph));
  for (const Edge& edge : boost::make_iterator_range(edges(graph))) numbered[graph[edge].number] = edge;
  for (const Edge& edge : numbered) graph[edge].reverse = numbered[graph[edge].number ^ 1];
  return Rate(boost::boykov_kolmogorov_max_flow(graph, get(&Pipe::capacity, graph), get(&Pipe::residual, graph),
                                                get(&Pipe::reverse, graph), get(boost::vertex_index, graph), sources[0],
                                                sinks[0]));
}

}  // namespace collsim

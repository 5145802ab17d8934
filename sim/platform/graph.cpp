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

class FlowNetwork {
 public:
  FlowNetwork(int vertices, size_t arcs) : colours_(vertices) {
    ends_.reserve(2 * arcs);
    pipes_.reserve(2 * arcs);
  }

  void add(int from, int to, Rate forth, Rate back) {
    if (from == to) return;
    for (const Rate capacity : {forth, back}) {
      pipes_.push_back({.capacity = capacity.value(), .number = static_cast<uint32_t>(ends_.size())});
      ends_.emplace_back(from, to);
      std::swap(from, to);
    }
  }

  /// Returns the maximum flow. Call it once.
  Rate fill(int source, int sink) {
    GraphOf<Pipe> graph =
        graph_of(static_cast<int>(colours_.size()), std::exchange(ends_, {}), std::exchange(pipes_, {}));
    std::vector<Edge> numbered(num_edges(graph));
    for (const Edge& edge : boost::make_iterator_range(edges(graph))) numbered[graph[edge].number] = edge;
    for (const Edge& edge : numbered) graph[edge].reverse = numbered[graph[edge].number ^ 1];
    const auto index = get(boost::vertex_index, graph);
    return Rate(boost::boykov_kolmogorov_max_flow(
        graph, get(&Pipe::capacity, graph), get(&Pipe::residual, graph), get(&Pipe::reverse, graph),
        boost::make_iterator_property_map(colours_.begin(), index), index, source, sink));
  }

  /// Whether more could then flow to it from the source.
  bool is_reached(int vertex) const { return colours_[vertex] == boost::black_color; }

 private:
  using Edge = GraphOf<boost::no_property>::edge_descriptor;
  struct Pipe {
    double capacity = 0;
    double residual = 0;
    uint32_t number = 0;  ///< its reverse has this number, but for the last bit
    Edge reverse;
  };

  Ends ends_;
  std::vector<Pipe> pipes_;
  std::vector<boost::default_color_type> colours_;
};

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
  // All sources are one vertex, and so are all sinks.
  std::vector<int> merged(vertices);
  std::iota(merged.begin(), merged.end(), 0);
  for (const int vertex : sources) merged[vertex] = sources[0];
  for (const int vertex : sinks) merged[vertex] = sinks[0];
  FlowNetwork network(vertices, arcs.size());
  for (const Arc& arc : arcs) network.add(merged[arc.from], merged[arc.to], arc.capacity, arc.capacity);
  return network.fill(sources[0], sinks[0]);
}

std::vector<bool> minimum_cut(int vertices, const std::vector<Arc>& arcs, int source, int sink) {
  FlowNetwork network(vertices, arcs.size());
  for (const Arc& arc : arcs) network.add(arc.from, arc.to, arc.capacity, Rate());
  network.fill(source, sink);
  std::vector<bool> sides(vertices);
  for (int vertex = 0; vertex < vertices; ++vertex) sides[vertex] = network.is_reached(vertex);
  return sides;
}

}  // namespace collsim

#include <numeric>

#include "libraries/nccl/schedules/paths.hpp"
#include "libraries/nccl/schedules/pipeline.hpp"
#include "libraries/nccl/schedules/schedules.hpp"

namespace collsim::nccl {
namespace {

using HopIds = std::vector<Pipeline::HopId>;

struct Edge {
  Rank child = 0;
  Rank parent = 0;
  int rail = any_rail;
};

// Which hops have written each rank's output so far.
using Writers = std::unordered_map<Rank, HopIds>;

// Sums up the edges, which list each child before its parent, and copies the total back down.
void add_up_and_down(Pipeline& pipeline, const Builder& b, const std::vector<Edge>& edges, Writers& writers) {
  const auto sum_at = [&](Rank rank) { return writers[rank].empty() ? b.input(rank) : b.output(rank); };
  HopIds ups;
  for (const Edge& edge : edges) {
    const Operation whole = Operation::reduce(sum_at(edge.child), sum_at(edge.parent), b.output(edge.parent));
    ups.push_back(pipeline.add({whole, writers[edge.child], writers[edge.parent], edge.rail}));
    writers[edge.parent].push_back(ups.back());
  }
  for (size_t i = edges.size(); i-- > 0;) {
    const Edge& edge = edges[i];
    const Operation whole = Operation::copy(b.output(edge.parent), b.output(edge.child));
    writers[edge.child] = {pipeline.add({whole, writers[edge.parent], {ups[i]}, edge.rail})};
  }
}

std::vector<Edge> tree_edges(const Search& search, const Paths& paths, int path, bool second_tree) {
  const NodeTree tree(search.node_count(), second_tree);
  std::vector<Edge> edges;
  for (const int node : tree.upward) {
    const Path& chain = paths[node][path];
    for (size_t i = chain.ranks.size() - 1; i > 0; --i) edges.push_back({chain.ranks[i], chain.ranks[i - 1]});
    if (tree.parent[node] < 0) continue;
    const std::vector<Rank>& above = paths[tree.parent[node]][path].ranks;
    const bool one_down = !search.plain_tree && tree.is_first_child[node] && above.size() > 1;
    edges.push_back({chain.ranks[0], above[one_down ? 1 : 0], chain.nic});
  }
  return edges;
}

Pipeline::Hop through_switch(const Builder& b, Action action, const Node& node, const Span& source,
                             const Span& target) {
  Pipeline::Hop hop{Operation::copy(source, target)};
  hop.whole.action = action;
  for (const Rank rank : node.ranks) hop.group.push_back(b.job_rank(rank));
  return hop;
}

// The switch sums for the head, the heads of all nodes run a tree, and the switch spreads the total.
Pipeline nvls_allreduce(const Builder& b, const Search& search, int head, bool second_tree) {
  const auto entry_in = [&](int node) {
    return search.node_count() == 1 ? Entry{head} : search.nodes[node].entries[head];
  };
  const auto head_of = [&](int node) { return search.nodes[node].ranks[entry_in(node).gpu]; };
  const NodeTree tree(search.node_count(), second_tree);
  Pipeline pipeline;
  Writers writers;
  std::vector<Edge> edges;
  for (const int node : tree.upward) {
    const Rank rank = head_of(node);
    writers[rank] = {
        pipeline.add(through_switch(b, Action::switch_reduce, search.nodes[node], b.input(rank), b.output(rank)))};
    if (tree.parent[node] >= 0) edges.push_back({rank, head_of(tree.parent[node]), entry_in(node).nic});
  }
  add_up_and_down(pipeline, b, edges, writers);
  for (const int node : tree.upward) {
    const Span total = b.output(head_of(node));
    Pipeline::Hop hop = through_switch(b, Action::multicast, search.nodes[node], total, total);
    std::erase(hop.group, total.rank);  // the head has it already, and may still be sending it down the tree
    hop.feeds = writers[head_of(node)];
    pipeline.add(std::move(hop));
  }
  return pipeline;
}

// Allgather is the multicast alone, and reduce-scatter the reduction.
Pipeline nvls_block(const Builder& b, const Node& node, Rank rank) {
  const bool gathers = b.call().collective == Collective::allgather;
  Pipeline pipeline;
  pipeline.add(through_switch(b, gathers ? Action::multicast : Action::switch_reduce, node,
                              b.input(rank)[b.call().sent_block(rank, rank)],
                              b.output(rank)[b.call().received_block(rank, rank)]));
  return pipeline;
}

}  // namespace

void tree(Builder& b, const Problem& problem) {
  const Launch launch(problem, Pattern::tree);
  const Search& search = launch.search;
  const Paths paths = tree_paths(search, problem.machine);
  const int count = search.tree.paths;
  // The first channels take the first tree over each path, and the next as many the second.
  std::vector<int> routes(search.node_count() == 1 ? count : 2 * count);
  std::iota(routes.begin(), routes.end(), 0);
  for (int& route : routes)
    while (route % count > 0 && search.node_count() == 1 && paths[0][route].ranks == paths[0][route - 1].ranks) --route;

  const Kernel kernel(b, "tree", launch.channels);
  for (const Bundle& bundle : launch.bundles(routes)) {
    Pipeline pipeline;
    Writers writers;
    add_up_and_down(pipeline, b, tree_edges(search, paths, bundle.route % count, bundle.route >= count), writers);
    pipeline.run(kernel, launch, bundle, bundle.share);
  }
}

void nvls(Builder& b, const Problem& problem) {
  const Launch launch(problem, Pattern::nvls);
  const Search& search = launch.search;
  const int heads = search.nvls.paths;
  const Kernel kernel(b, "nvls", launch.channels);
  for (const Bundle& bundle : launch.bundles({0, search.node_count() == 1 ? 0 : 1})) {
    if (b.call().collective != Collective::allreduce) {
      for (const Rank rank : b.ranks()) nvls_block(b, search.nodes[0], rank).run(kernel, launch, bundle, bundle.share);
      continue;
    }
    const Blocks parts = split_evenly(bundle.share.size(), heads);
    for (int head = 0; head < heads; ++head)
      if (head == 0 || !parts[head].empty())
        nvls_allreduce(b, search, head, bundle.route == 1)
            .run(kernel, launch, bundle, parts[head].shifted(bundle.share.begin));
  }
}

}  // namespace collsim::nccl

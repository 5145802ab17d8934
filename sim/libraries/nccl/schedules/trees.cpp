#include <numeric>
#include <ranges>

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

Pipeline::Hop through_switch(const Builder& b, Action action, const std::vector<Rank>& group, const Span& source,
                             const Span& target) {
  Pipeline::Hop hop{Operation::copy(source, target)};
  hop.whole.action = action;
  for (const Rank rank : group) hop.group.push_back(b.job_rank(rank));
  return hop;
}

// A sum that goes up a pipeline's edges, and then back down.
class Sum {
 public:
  explicit Sum(const Builder& b) : b_(b) {}

  // Each child is listed before its parent.
  void go_up(const std::vector<Edge>& edges) {
    for (const Edge& edge : edges) {
      const Operation whole = Operation::reduce(sum_at(edge.child), sum_at(edge.parent), b_.output(edge.parent));
      ups_.emplace_back(edge, pipeline.add({whole, writers_[edge.child], writers_[edge.parent], edge.rail}));
      writers_[edge.parent].push_back(ups_.back().second);
    }
  }

  // Along all the edges so far.
  void come_down() {
    for (const auto& [edge, up] : ups_ | std::views::reverse) {
      const Operation whole = Operation::copy(b_.output(edge.parent), b_.output(edge.child));
      writers_[edge.child] = {pipeline.add({whole, writers_[edge.parent], {up}, edge.rail})};
    }
  }

  void sum_in_switch(const Node& node, Rank head) {
    writers_[head] = {
        pipeline.add(through_switch(b_, Action::switch_reduce, node.ranks, b_.input(head), b_.output(head)))};
  }

  void multicast(const Node& node, Rank head) {
    const Span total = b_.output(head);
    Pipeline::Hop hop = through_switch(b_, Action::multicast, node.ranks, total, total);
    std::erase(hop.group, total.rank);  // the head has it already, and may still be sending it down the tree
    hop.feeds = writers_[head];
    pipeline.add(std::move(hop));
  }

  // The fabric sums what a head of each node has, and returns the total to them. `in_switch` stands for its memory.
  void cross_fabric(const std::vector<Rank>& heads, int rail, const Vector& in_switch) {
    Pipeline::Hop up = through_switch(b_, Action::switch_reduce, heads, sum_at(heads[0]), in_switch(heads[0]));
    Pipeline::Hop down = through_switch(b_, Action::multicast, heads, in_switch(heads[0]), b_.output(heads[0]));
    up.rail = down.rail = rail;
    for (const Rank head : heads) std::ranges::copy(writers_[head], std::back_inserter(up.feeds));
    down.feeds = {pipeline.add(std::move(up))};
    const Pipeline::HopId returned = pipeline.add(std::move(down));
    for (const Rank head : heads) writers_[head] = {returned};
  }

  Pipeline pipeline;

 private:
  Span sum_at(Rank rank) { return writers_[rank].empty() ? b_.input(rank) : b_.output(rank); }

  const Builder& b_;
  std::unordered_map<Rank, HopIds> writers_;  ///< which hops have written each rank's output so far
  std::vector<std::pair<Edge, Pipeline::HopId>> ups_;
};

void add_chain(const Path& chain, std::vector<Edge>& edges) {
  for (size_t i = chain.ranks.size() - 1; i > 0; --i) edges.push_back({chain.ranks[i], chain.ranks[i - 1]});
}

std::vector<Edge> tree_edges(const Search& search, const Paths& paths, int path, bool second_tree) {
  const NodeTree tree(search.node_count(), second_tree);
  std::vector<Edge> edges;
  for (const int node : tree.upward) {
    const Path& chain = paths[node][path];
    add_chain(chain, edges);
    if (tree.parent[node] < 0) continue;
    const std::vector<Rank>& above = paths[tree.parent[node]][path].ranks;
    const bool one_down = !search.plain_tree && tree.is_first_child[node] && above.size() > 1;
    edges.push_back({chain.ranks[0], above[one_down ? 1 : 0], chain.nic});
  }
  return edges;
}

// By node.
std::vector<Rank> heads_of(const Search& search, int head) {
  std::vector<Rank> heads;
  heads.reserve(search.nodes.size());
  for (const Node& node : search.nodes)
    heads.push_back(node.ranks[search.node_count() == 1 ? head : node.entries[head].gpu]);
  return heads;
}

// The switch sums for the head, the heads of all nodes run a tree or use the fabric, and the switch spreads the total.
Pipeline nvls_allreduce(const Builder& b, const Launch& launch, int head, bool second_tree, const Vector& in_switch) {
  const Search& search = launch.search;
  const std::vector<Rank> heads = heads_of(search, head);
  const NodeTree tree(search.node_count(), second_tree);
  Sum sum(b);
  std::vector<Edge> edges;
  for (const int node : tree.upward) {
    sum.sum_in_switch(search.nodes[node], heads[node]);
    if (tree.parent[node] >= 0)
      edges.push_back({heads[node], heads[tree.parent[node]], search.nodes[node].entries[head].nic});
  }
  if (launch.method.pattern == Pattern::nvls_tree) {
    sum.go_up(edges);
    sum.come_down();
  } else if (heads.size() > 1) {
    sum.cross_fabric(heads, search.nodes[0].entries[head].nic, in_switch);
  }
  for (const int node : tree.upward) sum.multicast(search.nodes[node], heads[node]);
  return std::move(sum.pipeline);
}

// Each head takes an equal part of the bundle's share, through the pipeline that `of_head` makes.
void run_heads(const Kernel& kernel, const Launch& launch, const Bundle& bundle, int heads,
               const std::function<Pipeline(int)>& of_head) {
  const Blocks parts = split_evenly(bundle.share.size(), heads);
  for (int head = 0; head < heads; ++head)
    if (head == 0 || !parts[head].empty())
      of_head(head).run(kernel, launch, bundle, parts[head].shifted(bundle.share.begin));
}

Pipeline collnet_allreduce(const Builder& b, const std::vector<Edge>& edges, const std::vector<Rank>& heads, int rail,
                           const Vector& in_switch) {
  Sum sum(b);
  sum.go_up(edges);
  sum.cross_fabric(heads, rail, in_switch);
  sum.come_down();
  return std::move(sum.pipeline);
}

// Allgather is the multicast alone, and reduce-scatter the reduction.
Pipeline nvls_block(const Builder& b, const Node& node, Rank rank) {
  const bool gathers = b.call().collective == Collective::allgather;
  Pipeline pipeline;
  pipeline.add(through_switch(b, gathers ? Action::multicast : Action::switch_reduce, node.ranks,
                              b.input(rank)[b.call().sent_block(rank, rank)],
                              b.output(rank)[b.call().received_block(rank, rank)]));
  return pipeline;
}

void run_nvls(Builder& b, const Launch& launch) {
  const Search& search = launch.search;
  const bool is_tree = launch.method.pattern == Pattern::nvls_tree;
  const Vector in_switch = b.scratch(is_tree || search.node_count() == 1 ? 0 : b.count());
  const Kernel kernel(b, "nvls", launch.channels);
  for (const Bundle& bundle : launch.bundles({0, is_tree ? 1 : 0})) {
    if (b.call().collective == Collective::allreduce)
      run_heads(kernel, launch, bundle, search.nvls.paths,
                [&](int head) { return nvls_allreduce(b, launch, head, bundle.route == 1, in_switch); });
    else
      for (const Rank rank : b.ranks()) nvls_block(b, search.nodes[0], rank).run(kernel, launch, bundle, bundle.share);
  }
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
    Sum sum(b);
    sum.go_up(tree_edges(search, paths, bundle.route % count, bundle.route >= count));
    sum.come_down();
    sum.pipeline.run(kernel, launch, bundle, bundle.share);
  }
}

void nvls(Builder& b, const Problem& problem) { run_nvls(b, Launch(problem, Pattern::nvls)); }

void nvls_tree(Builder& b, const Problem& problem) { run_nvls(b, Launch(problem, Pattern::nvls_tree)); }

void collnet_direct(Builder& b, const Problem& problem) {
  const Launch launch(problem, Pattern::collnet_direct);
  const Search& search = launch.search;
  const Vector in_switch = b.scratch(b.count());
  const Kernel kernel(b, "collnet", launch.channels);
  for (const Bundle& bundle : launch.bundles({0}))
    run_heads(kernel, launch, bundle, search.collnet.paths, [&](int head) {
      const std::vector<Rank> heads = heads_of(search, head);
      std::vector<Edge> edges;
      for (size_t node = 0; node < heads.size(); ++node)
        for (const Rank rank : search.nodes[node].ranks)
          if (rank != heads[node]) edges.push_back({rank, heads[node]});
      return collnet_allreduce(b, edges, heads, search.nodes[0].entries[head].nic, in_switch);
    });
}

void collnet_chain(Builder& b, const Problem& problem) {
  const Launch launch(problem, Pattern::collnet_chain);
  const Paths paths = tree_paths(launch.search, problem.machine);
  std::vector<int> routes(launch.search.tree.paths);
  std::iota(routes.begin(), routes.end(), 0);
  const Vector in_switch = b.scratch(b.count());
  const Kernel kernel(b, "collnet", launch.channels);
  for (const Bundle& bundle : launch.bundles(routes)) {
    std::vector<Edge> edges;
    std::vector<Rank> tops;
    for (const std::vector<Path>& of_node : paths) {
      add_chain(of_node[bundle.route], edges);
      tops.push_back(of_node[bundle.route].ranks[0]);
    }
    collnet_allreduce(b, edges, tops, paths[0][bundle.route].nic, in_switch).run(kernel, launch, bundle, bundle.share);
  }
}

}  // namespace collsim::nccl

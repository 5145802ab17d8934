// Bine trees, by De Sensi et al.: binomial trees and butterflies on Swing's partners, so that neighbours stay together.
#include <algorithm>

#include "algorithms/carrier.hpp"
#include "algorithms/patterns.hpp"
#include "algorithms/standalone/partners.hpp"
#include "algorithms/standalone/standalone.hpp"
#include "algorithms/textbook.hpp"
#include "algorithms/tree.hpp"
#include "core/powers.hpp"

namespace collsim::standalone {
namespace {

using textbook::Edge;
using textbook::Tree;

// Each rank that has the data passes it on, to the farthest partner first.
Tree bine_tree(const Builder& b) {
  const Torus ring = Torus::ring(b.size());
  const Partners partners(ring);
  Tree tree;
  std::vector<int> holders{0};
  for (int step = partners.steps() - 1; step >= 0; --step) {
    std::vector<Edge>& edges = tree.emplace_back();
    for (const int v : std::vector(holders)) {
      holders.push_back(partners.of(v, step));
      edges.push_back({b.from_root(v), b.from_root(holders.back())});
    }
  }
  return tree;
}

// By rank, the blocks of all ranks below it: a run, which may wrap round.
std::vector<std::vector<Piece>> subtree_blocks(const Builder& b, const Tree& tree) {
  std::vector<std::vector<Piece>> blocks(b.size());
  std::vector<Rank> first = b.ranks();
  int length = 1;
  for (auto level = tree.rbegin(); level != tree.rend(); ++level, length *= 2)
    for (const auto [parent, child] : *level) {
      const Count start = first[child] * b.count();
      const int unwrapped = std::min(length, b.size() - first[child]);
      blocks[child] = {{start, start, unwrapped * b.count()}};
      if (unwrapped < length) blocks[child].push_back({0, 0, (length - unwrapped) * b.count()});
      if (b.next(first[child], length) == first[parent]) first[parent] = first[child];
    }
  return blocks;
}

void send_pieces(Builder& b, Rank from, Rank to, const std::vector<Piece>& pieces) {
  if (pieces.size() > 1) return b.copy(b.work(from), b.work(to), pieces);
  b.copy(from, to, Range{0, pieces[0].count}.shifted(pieces[0].source));
}

void bine_scatter_or_gather(Builder& b) {
  const bool gathers = b.call().collective == Collective::gather;
  const Tree tree = bine_tree(b);
  const std::vector<std::vector<Piece>> below = subtree_blocks(b, tree);
  const Span whole = gathers ? b.output(b.root()) : b.input(b.root());
  b.work_in([whole, root = b.root(), spare = b.scratch(whole.count)](Rank r) { return r == root ? whole : spare(r); });
  const auto own_block = [&](Rank r) { return b.work(r)[Range{0, b.count()}.shifted(r * b.count())]; };
  if (gathers) {
    b.round("copy");
    for (const Rank r : b.ranks()) b.copy(b.input(r), own_block(r));
    walk(b, "gather", upward(tree), [&](Edge edge) { send_pieces(b, edge.child, edge.parent, below[edge.child]); });
  } else {
    walk(b, "scatter", tree, [&](Edge edge) { send_pieces(b, edge.parent, edge.child, below[edge.child]); });
    b.round("copy");
    for (const Rank r : b.ranks()) b.copy(own_block(r), b.output(r));
  }
}

void bine_broadcast(Builder& b) { send_down(b, bine_tree(b), {}); }

void bine_reduce(Builder& b) {
  b.work_on_copy_of_input();
  walk(b, "reduce", upward(bine_tree(b)), [&](Edge edge) { b.reduce(edge.child, edge.parent, {0, b.count()}); });
}

void bine_butterfly(Builder& b, const Problem& problem) {
  const Torus ring = Torus::ring(b.size());
  run_colours(b, problem, {Partners(ring).halving()}, Rounds::shared);
}

}  // namespace

std::vector<Algorithm> bine_algorithms() {
  using textbook::hop;
  using textbook::log_p;
  const Algorithm bine = textbook::with_size_forecast(
      {.name = "bine",
       .description = "Swing's steps, with the blocks placed so that every message is contiguous",
       .conditions = {{"a power of two of ranks",
                       [](const Problem& problem) { return is_power_of_two(problem.call.ranks); }}},
       .build = bine_butterfly});
  std::vector<Algorithm> all = in_three_forms(bine);
  const auto add_tree = [&](Collective collective, void (*algorithm)(Builder&), const TextbookCost& cost) {
    Algorithm& entry = all.emplace_back(bine);
    entry.collective = collective;
    entry.description = "A binomial tree whose edges span 1, 1, 3, 5, 11, ... ranks, forwards and back";
    entry.cost = cost;
    entry.build = carried(plain(algorithm));
  };
  add_tree(Collective::broadcast, bine_broadcast,
           {"log2(p) (alpha + n beta)", [](const CostTerms& t) { return log_p(t) * hop(t); }});
  add_tree(Collective::reduce, bine_reduce, {"log2(p) (alpha + n beta + n gamma)", [](const CostTerms& t) {
                                               return log_p(t) * (hop(t) + t.n * t.gamma);
                                             }});
  for (const Collective collective : {Collective::scatter, Collective::gather})
    add_tree(collective, bine_scatter_or_gather, textbook::blocks_by_doubling());
  return all;
}

}  // namespace collsim::standalone

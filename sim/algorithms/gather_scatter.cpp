#include "algorithms/patterns.hpp"
#include "algorithms/textbook.hpp"
#include "algorithms/tree.hpp"

namespace collsim::textbook {
namespace {

// Where each rank of the binomial tree keeps the blocks of its subtree, its own first. A leaf needs no scratch for
// that, and nor does a root whose blocks are already in that order.
class Subtrees {
 public:
  Subtrees(Builder& b, bool gathers) : b_(b), gathers_(gathers), spare_(b.scratch(b.count() * b.size())) {}

  Span of(Rank rank) const {
    const Count blocks = binomial_subtree(b_, rank).size();
    if (rank == 0 && b_.root() == 0) return gathers_ ? b_.output(rank) : b_.input(rank);
    if (blocks == 1) return gathers_ ? b_.input(rank) : b_.output(rank);
    return spare_(rank)[{0, blocks * b_.count()}];
  }

  Span own_block(Rank rank) const { return of(rank)[{0, b_.count()}]; }

  /// The child's blocks among the parent's.
  Span at_parent(Edge edge) const {
    const Range blocks = binomial_subtree(b_, edge.child).shifted(-b_.position_of(edge.parent));
    return of(edge.parent)[{blocks.begin * b_.count(), blocks.end * b_.count()}];
  }

 private:
  const Builder& b_;
  bool gathers_;
  Vector spare_;
};

void binomial_gather(Builder& b) {
  const Subtrees held(b, true);
  b.round("copy");
  for (const Rank r : b.ranks()) b.copy(b.input(r), held.own_block(r));
  walk(b, "gather", upward(knomial_tree(b, 2, Serving::in_turn)),
       [&](Edge edge) { b.copy(held.of(edge.child), held.at_parent(edge)); });
  b.round("copy");
  copy_rotated(b, held.of(b.root()), b.output(b.root()), b.position_of(0) * b.count());
}

void binomial_scatter(Builder& b) {
  const Subtrees held(b, false);
  b.round("copy");
  copy_rotated(b, b.input(b.root()), held.of(b.root()), b.root() * b.count());
  walk(b, "scatter", knomial_tree(b, 2, Serving::in_turn),
       [&](Edge edge) { b.copy(held.at_parent(edge), held.of(edge.child)); });
  b.round("copy");
  for (const Rank r : b.ranks()) b.copy(held.own_block(r), b.output(r));
}

void linear_gather(Builder& b) {
  walk(b, "gather", star(b, Serving::in_turn), [&](Edge edge) { send_block(b, edge.child, edge.parent); });
  copy_root_block(b);
}

// The root asks each rank in turn, which answers with its block and then with an empty remainder.
void synchronised_gather(Builder& b) {
  b.round("gather");
  for (const Rank r : b.ranks()) {
    if (r == b.root()) continue;
    b.signal(b.root(), r);
    b.round("gather");
    send_block(b, r, b.root());
    b.round("gather");
    b.signal(r, b.root());
  }
  copy_root_block(b);
}

auto linear_scatter(Serving serving) {
  return [serving](Builder& b, const Problem& /*problem*/) {
    copy_root_block(b);
    walk(b, "scatter", star(b, serving), [&](Edge edge) { send_block(b, edge.parent, edge.child); });
  };
}

}  // namespace

std::vector<Algorithm> gather_algorithms() {
  return for_collective(Collective::gather,
                        {{.name = "linear",
                          .description = "The root receives one block after another",
                          .cost = blocks_in_turn(),
                          .build = plain(linear_gather)},
                         {.name = "linear-sync",
                          .description = "The root asks for one block after another, so that none arrives unexpected",
                          .cost = {"(2p-1) alpha + (p-1)/p n beta",
                                   [](const CostTerms& t) { return (2 * t.p - 1) * t.alpha + others(t) * t.beta; }},
                          .build = plain(synchronised_gather)},
                         {.name = "binomial",
                          .description = "Half of the remaining ranks hand in all that they hold at each step",
                          .cost = blocks_by_doubling(),
                          .build = plain(binomial_gather)}});
}

std::vector<Algorithm> scatter_algorithms() {
  return for_collective(Collective::scatter, {{.name = "linear",
                                               .description = "The root sends one block after another",
                                               .cost = blocks_in_turn(),
                                               .build = linear_scatter(Serving::in_turn)},
                                              {.name = "linear-nb",
                                               .description = "The root starts all of its sends at once",
                                               .cost = blocks_at_once(),
                                               .build = linear_scatter(Serving::together)},
                                              {.name = "binomial",
                                               .description = "Each rank hands on half of what it holds at each step",
                                               .cost = blocks_by_doubling(),
                                               .build = plain(binomial_scatter)}});
}

}  // namespace collsim::textbook

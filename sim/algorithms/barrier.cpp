#include "algorithms/fold.hpp"
#include "algorithms/textbook.hpp"
#include "algorithms/tree.hpp"

namespace collsim::textbook {
namespace {

void up_and_down(Builder& b, const Tree& tree) {
  walk(b, "arrive", upward(tree), [&](Edge edge) { b.signal(edge.child, edge.parent); });
  release_down(b, tree);
}

void linear(Builder& b) { up_and_down(b, star(b, Serving::together)); }

void tree(Builder& b) { up_and_down(b, knomial_tree(b, 2, Serving::in_turn)); }

void double_ring(Builder& b) {
  for (const char* lap : {"arrive", "release"})
    for (const Rank r : b.ranks()) {
      b.round(lap);
      b.signal(r, b.next(r));
    }
}

// Unlike in a reduction's fold, it is the last ranks that sit out.
void recursive_doubling(Builder& b) {
  const int inner = Fold(b.size(), Fold::Survivor::even).survivors();
  if (inner < b.size()) b.round("fold");
  for (Rank r = inner; r < b.size(); ++r) b.signal(r, r - inner);
  for (int distance = 1; distance < inner; distance *= 2) {
    b.round("exchange");
    for (Rank r = 0; r < inner; ++r) b.signal(r, r ^ distance);
  }
  if (inner < b.size()) b.round("unfold");
  for (Rank r = inner; r < b.size(); ++r) b.signal(r - inner, r);
}

}  // namespace

void release_down(Builder& b, const Tree& tree) {
  walk(b, "release", tree, [&](Edge edge) { b.signal(edge.parent, edge.child); });
}

void dissemination(Builder& b) {
  for (int distance = 1; distance < b.size(); distance *= 2) {
    b.round("exchange");
    for (const Rank r : b.ranks()) b.signal(r, b.next(r, distance));
  }
}

std::vector<Algorithm> barrier_algorithms() {
  const TextbookCost by_doubling{"log2(p) alpha", [](const CostTerms& t) { return log_p(t) * t.alpha; }};
  return for_collective(Collective::barrier,
                        {{.name = "dissemination",
                          .description = "Each rank signals the one 1, 2, 4, ... ahead",
                          .cost = by_doubling,
                          .build = plain(dissemination)},
                         {.name = "recursive-doubling",
                          .description = "Partners at distances 1, 2, 4, ... signal each other",
                          .cost = by_doubling,
                          .build = plain(recursive_doubling)},
                         {.name = "linear",
                          .description = "All report to one rank, which releases them",
                          .cost = {"2 alpha", [](const CostTerms& t) { return 2 * t.alpha; }},
                          .build = plain(linear)},
                         {.name = "tree",
                          .description = "Signals go up a binomial tree, and down again",
                          .cost = {"2 log2(p) alpha", [](const CostTerms& t) { return 2 * log_p(t) * t.alpha; }},
                          .build = plain(tree)},
                         {.name = "double-ring",
                          .description = "One signal circles the ring twice",
                          .cost = {"2 p alpha", [](const CostTerms& t) { return 2 * t.p * t.alpha; }},
                          .build = plain(double_ring)}});
}

}  // namespace collsim::textbook

#include "algorithms/fold.hpp"
#include "algorithms/patterns.hpp"
#include "algorithms/textbook.hpp"

namespace collsim::textbook {
namespace {

// Moves the sum of `owner`'s block from the work vector of `holder` to its place.
void hand_over(Builder& b, Rank holder, Rank owner) {
  b.copy(b.work(holder)[b.call().sent_block(holder, owner)], b.output(owner));
}

void keep_own_blocks(Builder& b) {
  b.round("copy");
  for (const Rank r : b.ranks()) hand_over(b, r, r);
}

// A survivor's share of the vector includes the block of the rank that it stands in for.
Blocks shares_of(const Builder& b, const Fold& fold) {
  std::vector<Count> sizes(fold.survivors(), b.count());
  std::fill_n(sizes.begin(), fold.pairs(), 2 * b.count());
  return Blocks(sizes);
}

void ring(Builder& b) {
  b.work_on_copy_of_input();
  sum_round_ring(b, equal_blocks(b), -1);
  keep_own_blocks(b);
}

void pairwise(Builder& b) {
  copy_own_blocks(b);
  for (int distance = 1; distance < b.size(); ++distance) {
    b.round("reduce-scatter");
    for (const Rank r : b.ranks()) b.reduce(source_of(b, r, b.next(r, distance)), b.output(b.next(r, distance)));
  }
}

void recursive_halving(Builder& b) {
  const Fold fold(b.size(), Fold::Survivor::odd);
  const Blocks shares = shares_of(b, fold);
  b.work_on_copy_of_input();
  fold.fold_whole(b);
  for (int distance = fold.survivors() / 2; distance > 0; distance /= 2) {
    b.round("reduce-scatter");
    for (int v = 0; v < fold.survivors(); ++v) {
      const int first = (v ^ distance) & -distance;
      b.reduce(fold.rank_of(v), fold.rank_of(v ^ distance), shares.run(first, first + distance));
    }
  }
  b.round(fold.pairs() > 0 ? "unfold" : "copy");
  for (const Rank r : b.ranks()) hand_over(b, fold.rank_of(fold.number_of(r)), r);
}

// With the blocks in bit-reversed order from the start, every rank ends with its own.
void reordered_butterfly(Builder& b, const Fold& fold, const Windows& windows) {
  std::vector<Piece> pieces;
  for (const Rank r : b.ranks()) pieces.push_back({windows.last_block(r) * b.count(), r * b.count(), b.count()});
  b.work_in(b.scratch(b.count() * b.size()));
  b.round("copy");
  const Packing reordered = b.pack(pieces);
  for (const Rank r : b.ranks()) b.copy(b.input(r), b.work(r), reordered);
  windows.reduce_scatter(b, fold);
  b.round("copy");
  for (const Rank r : b.ranks()) b.copy(b.work(r)[windows.blocks()[windows.last_block(r)]], b.output(r));
}

void butterfly(Builder& b) {
  const Fold fold(b.size(), Fold::Survivor::odd);
  const Windows windows(shares_of(b, fold));
  if (fold.pairs() == 0) return reordered_butterfly(b, fold, windows);
  b.work_on_copy_of_input();
  fold.fold_whole(b);
  windows.reduce_scatter(b, fold);
  for (const bool sat_out : {true, false}) {
    b.round("unfold");
    for (const Rank r : b.ranks())
      if (fold.sits_out(r) == sat_out) hand_over(b, fold.rank_of(windows.last_block(fold.number_of(r))), r);
  }
}

// What arrives is added only afterwards, since the relay passes it on as it came.
void recursive_doubling(Builder& b) {
  const Count whole = b.count() * b.size();
  const Vector arrived = b.scratch(whole);
  b.work_on_copy_of_input();
  for (int distance = 1; distance < b.size(); distance *= 2) {
    std::vector<std::pair<Rank, Range>> to_add;
    exchange_groups(b, "reduce-scatter", distance, [&](int from, int to, Range group) {
      std::vector<Piece> pieces;
      for (const Range part : {Range{0, group.begin * b.count()}, Range{group.end * b.count(), whole}}) {
        if (part.empty()) continue;
        pieces.push_back({part.begin, part.begin, part.size()});
        to_add.emplace_back(to, part);
      }
      b.copy(group.contains(from) ? b.work(from) : arrived(from), arrived(to), pieces);
    });
    b.round("reduce-scatter");
    for (const auto& [r, part] : to_add) b.reduce(arrived(r)[part], b.work(r)[part]);
  }
  keep_own_blocks(b);
}

}  // namespace

std::vector<Algorithm> reduce_scatter_algorithms() {
  const TextbookCost in_turn{"(p-1) alpha + (p-1)/p n (beta + gamma)",
                             [](const CostTerms& t) { return (t.p - 1) * t.alpha + others(t) * (t.beta + t.gamma); }};
  const TextbookCost by_halving{"log2(p) alpha + (p-1)/p n (beta + gamma)",
                                [](const CostTerms& t) { return log_p(t) * t.alpha + others(t) * (t.beta + t.gamma); }};
  return for_collective(
      Collective::reduce_scatter,
      {{.name = "ring",
        .description = "Each block circles the ring and ends, summed, at its owner",
        .cost = in_turn,
        .build = plain(ring)},
       {.name = "pairwise",
        .description = "In step k each rank sends the rank k ahead its block",
        .cost = in_turn,
        .build = plain(pairwise)},
       {.name = "recursive-halving",
        .description = "Partners at distances p/2, p/4, ... split what is left between them",
        .cost = by_halving,
        .build = plain(recursive_halving)},
       {.name = "butterfly",
        .description = "Halving with the nearest partner first, so that the largest message travels least",
        .cost = by_halving,
        .build = plain(butterfly)},
       {.name = "recursive-doubling",
        .description = "Partners at distances 1, 2, 4, ... exchange all blocks but those of their own group",
        .cost = {"log2(p) alpha + (log2(p) - (p-1)/p) n (beta + gamma)",
                 [](const CostTerms& t) {
                   return log_p(t) * t.alpha + (log_p(t) * t.n - others(t)) * (t.beta + t.gamma);
                 }},
        .build = plain(recursive_doubling)}});
}

}  // namespace collsim::textbook

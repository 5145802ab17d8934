#include "algorithms/fold.hpp"

namespace collsim::textbook {

void Fold::fold_whole(Builder& b) const {
  if (pairs_ > 0) b.round("fold");
  for (int pair = 0; pair < pairs_; ++pair) b.reduce(b.work(rank_of(pair) ^ 1), b.work(rank_of(pair)));
}

void Fold::fold_by_halves(Builder& b) const {
  if (pairs_ == 0) return;
  const Blocks halves = split_by_halving(b.count(), 2);
  b.round("fold");
  for (int pair = 0; pair < pairs_; ++pair) {
    b.reduce(rank_of(pair) ^ 1, rank_of(pair), halves[0]);
    b.reduce(rank_of(pair), rank_of(pair) ^ 1, halves[1]);
  }
  b.round("fold");
  for (int pair = 0; pair < pairs_; ++pair) b.copy(rank_of(pair) ^ 1, rank_of(pair), halves[1]);
}

void Fold::unfold(Builder& b) const {
  if (pairs_ > 0) b.round("unfold");
  for (int pair = 0; pair < pairs_; ++pair) b.copy(b.work(rank_of(pair)), b.work(rank_of(pair) ^ 1));
}

Windows::Windows(Blocks blocks) : blocks_(std::move(blocks)), last_block_(blocks_.size()) {
  for (int v = 1; v < blocks_.size(); ++v) last_block_[v] = last_block_[v / 2] / 2 + v % 2 * (blocks_.size() / 2);
}

Range Windows::kept(int v, int distance) const {
  const int width = blocks_.size() / (2 * distance);
  const int first = last_block_[v] / width * width;
  return blocks_.run(first, first + width);
}

void Windows::reduce_scatter(Builder& b, const Fold& fold) const {
  for (int distance = 1; distance < fold.survivors(); distance *= 2) {
    b.round("reduce-scatter");
    if (distance == 1) b.cut_into(blocks_);
    for (int v = 0; v < fold.survivors(); ++v)
      b.reduce(fold.rank_of(v), fold.rank_of(v ^ distance), kept(v ^ distance, distance));
  }
}

}  // namespace collsim::textbook

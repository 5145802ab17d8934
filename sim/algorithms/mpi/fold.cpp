#include "algorithms/mpi/fold.hpp"

namespace collsim::mpi {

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

}  // namespace collsim::mpi

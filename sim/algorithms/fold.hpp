#pragma once

#include <bit>

#include "schedule/builder.hpp"

namespace collsim::textbook {

/// How an algorithm made for a power of two serves any rank count: the first ranks pair up, even with odd, and one of
/// each pair hands its vector to the other and sits out.
class Fold {
 public:
  enum class Survivor { even, odd };

  Fold(int ranks, Survivor survivor)
      : survivors_(static_cast<int>(std::bit_floor(static_cast<unsigned>(ranks)))),
        pairs_(ranks - survivors_),
        parity_(survivor == Survivor::odd ? 1 : 0) {}

  int survivors() const { return survivors_; }
  int pairs() const { return pairs_; }
  /// The rank of a survivor, and back. One that sits out has no number.
  Rank rank_of(int survivor) const { return survivor < pairs_ ? 2 * survivor + parity_ : survivor + pairs_; }
  int number_of(Rank rank) const { return rank < 2 * pairs_ ? rank / 2 : rank - pairs_; }
  bool sits_out(Rank rank) const { return rank < 2 * pairs_ && rank % 2 != parity_; }

  /// Leaves each pair's sum with its survivor, in one message.
  void fold_whole(Builder& b) const;
  /// The same, with each of the pair reducing half of the vector.
  void fold_by_halves(Builder& b) const;
  /// Hands the result back to those that sat out.
  void unfold(Builder& b) const;

 private:
  int survivors_;
  int pairs_;
  int parity_;
};

/// Which blocks each survivor is in charge of while the vector is halved, nearest partner first.
class Windows {
 public:
  /// One block for each survivor.
  explicit Windows(Blocks blocks);

  const Blocks& blocks() const { return blocks_; }
  /// The block that survivor `v` ends with: its number with the bits reversed.
  int last_block(int v) const { return last_block_[v]; }
  /// What survivor `v` keeps in the exchange at `distance`.
  Range kept(int v, int distance) const;
  /// Leaves each survivor with the sum of its last block.
  void reduce_scatter(Builder& b, const Fold& fold) const;

 private:
  Blocks blocks_;
  std::vector<int> last_block_;
};

}  // namespace collsim::textbook

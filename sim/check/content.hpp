#pragma once

#include <vector>

#include "schedule/postcondition.hpp"

namespace collsim {

/// Which input elements a run of memory is the sum of, in constant space.
///
/// Every contributor has a random 64-bit weight. The element at address a is a sum of terms, each some contributor's
/// element a + shift; `weights` adds up their weights, and `shifts` their weights times their shifts. Two different
/// sums agree in both with a chance near 2^-64.
struct Content {
  uint64_t weights = 0;  ///< 0: never written
  uint64_t shifts = 0;

  /// The same data, `distance` elements further up in memory.
  Content moved(Count distance) const { return {weights, shifts - weights * static_cast<uint64_t>(distance)}; }
  friend Content operator+(Content a, Content b) { return {a.weights + b.weights, a.shifts + b.shifts}; }
  friend Content operator-(Content a, Content b) { return {a.weights - b.weights, a.shifts - b.shifts}; }
  friend bool operator==(Content, Content) = default;
};

/// What a call's inputs hold at the start, and what its outputs must hold at the end.
class CallContents {
 public:
  /// If `by_bits`, each rank's weight is a bit of its own, so that a content's weights name its contributors.
  explicit CallContents(const Call& call, bool by_bits = false);

  /// As if the input started at address 0.
  Content of_input(Rank rank) const { return Content{weight(rank)}.moved(sums_ ? 0 : -rank * stride_); }
  std::vector<Expectation> expectations_of(Rank rank) const { return expectations(call_, rank, stride_); }
  /// For a part of an output that starts at that address.
  Content expected(const Expectation& part, Count address) const;

 private:
  uint64_t weight(Rank rank) const;

  const Call& call_;
  const bool by_bits_;
  const Count stride_ = input_stride(call_);
  const bool sums_ = call_.definition().sums;
  std::vector<uint64_t> weights_before_{0};  ///< by rank, the sum over the lower ones
};

/// Consecutive elements of one content.
struct ContentRun {
  Count count = 0;
  Content content;
};

}  // namespace collsim

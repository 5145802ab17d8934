#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace collsim {

/// A number of elements, or a position among them.
using Count = int64_t;

constexpr Count ceil_div(Count a, Count b) { return (a + b - 1) / b; }

/// The remainder that is never negative.
constexpr int wrap(int64_t index, int size) {
  if (index < -size || index >= 2 * int64_t{size}) index %= size;  // rings seldom need the division
  return static_cast<int>(index < 0 ? index + size : index >= size ? index - size : index);
}

/// The elements [begin, end).
struct Range {
  Count begin = 0;
  Count end = 0;

  constexpr Count size() const { return end - begin; }
  constexpr bool empty() const { return end <= begin; }
  constexpr bool contains(Count position) const { return begin <= position && position < end; }
  constexpr Range shifted(Count by) const { return {begin + by, end + by}; }
  friend constexpr bool operator==(Range, Range) = default;
};

constexpr Range intersection(Range a, Range b) { return {std::max(a.begin, b.begin), std::min(a.end, b.end)}; }

inline std::string to_string(Range range) {
  return "[" + std::to_string(range.begin) + ", " + std::to_string(range.end) + ")";
}

/// A vector cut into consecutive blocks.
class Blocks {
 public:
  explicit Blocks(const std::vector<Count>& sizes);

  int size() const { return static_cast<int>(starts_.size()) - 1; }
  Range operator[](int block) const { return run(block, block + 1); }
  Range wrapped(int block) const { return (*this)[wrap(block, size())]; }
  /// Blocks [first, last) as one range.
  Range run(int first, int last) const { return {starts_[first], starts_[last]}; }
  /// The largest block over the mean block.
  double imbalance() const;

 private:
  std::vector<Count> starts_;
};

/// The first `count % parts` blocks take one element more.
Blocks split_evenly(Count count, int parts);
/// The last block takes the whole remainder.
Blocks split_remainder_last(Count count, int parts);
/// Halves again and again, the upper half taking the odd element. `parts` is a power of two.
Blocks split_by_halving(Count count, int parts);

}  // namespace collsim

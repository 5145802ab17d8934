#pragma once

#include <map>
#include <memory_resource>
#include <optional>

#include "core/range.hpp"
#include "schedule/schedule.hpp"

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
  friend bool operator==(Content, Content) = default;
};

/// A run of memory that has one content and one history.
struct Segment {
  static constexpr uint32_t none = ~0U;

  Count end = 0;
  Content content;
  OpId writer = none;
  uint32_t readers = none;  ///< since that write: the head of a list that the checker keeps
};

/// One rank's address space, as segments without gaps.
class Memory {
 public:
  using Segments = std::pmr::map<Count, Segment>;

  explicit Memory(std::pmr::memory_resource* pool) : segments_(pool) {
    recent_ = segments_.emplace(0, Segment{.end = std::numeric_limits<Count>::max()}).first;
  }

  /// Calls `visit(addresses, segment)` over the range, after cutting the segments at its ends.
  template <class Visit>
  void for_each(Range range, Visit visit) {
    for (auto at = cut(range); at->first < range.end; ++at) visit(Range{at->first, at->second.end}, at->second);
  }

  void write(Range range, Content content, OpId writer);

 private:
  Segments::iterator cut(Range range);
  Segments::iterator cut_at(Count address);

  Segments segments_;
  Segments::iterator recent_;  ///< algorithms work their way along a buffer, so the next access is usually beside it
};

}  // namespace collsim

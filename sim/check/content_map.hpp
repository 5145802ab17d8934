#pragma once

#include <algorithm>
#include <limits>
#include <memory_resource>

#include "check/content.hpp"

namespace collsim {

/// What one rank's addresses hold, without any history: segments of one content each, in a gap buffer. The gap stays
/// where the last write was, since algorithms work their way along a buffer.
class ContentMap {
 public:
  /// `room` is for that many segments; it grows if they are more.
  ContentMap(size_t room, std::pmr::memory_resource* pool) : parts_(room + 2, pool), above_(room + 1) {}

  /// Calls `visit(length, content)` over a range that is not empty.
  template <class Visit>
  void for_each(Range range, Visit visit) const {
    for (const Part* part = find(range.begin);; part = part + 1 == gap_begin() ? gap_end() : part + 1) {
      visit(std::min(part->end, range.end) - range.begin, part->content);
      if (part->end >= range.end) return;
      range.begin = part->end;
    }
  }

  [[gnu::always_inline]] void write(Range range, Content content) {
    if (above_ - below_ < 2) grow();
    move_gap_to(range.begin);
    if (begin_of_first_above() < range.begin) parts_[below_++] = {range.begin, parts_[above_].content};
    while (parts_[above_].end <= range.end) ++above_;
    if (below_ > 0 && parts_[below_ - 1].content == content) --below_;
    if (parts_[above_].content != content) parts_[--above_] = {range.end, content};
  }

  /// For a use that is soon to come. GCC would drop a call of it, as having no effect.
  [[gnu::always_inline]] void prefetch() const {
    __builtin_prefetch(gap_begin() - (below_ > 0 ? 1 : 0));
    __builtin_prefetch(gap_end());
  }

 private:
  struct Part {
    Count end = std::numeric_limits<Count>::max();
    Content content;
  };

  const Part* gap_begin() const { return parts_.data() + below_; }
  const Part* gap_end() const { return parts_.data() + above_; }
  Count begin_of_first_above() const { return below_ > 0 ? parts_[below_ - 1].end : 0; }

  const Part* find(Count address) const {
    if (address < begin_of_first_above()) {
      if (below_ == 1 || parts_[below_ - 2].end <= address) return gap_begin() - 1;
      return std::ranges::upper_bound(parts_.data(), gap_begin(), address, {}, &Part::end);
    }
    if (address < gap_end()->end) return gap_end();
    if (address < gap_end()[1].end) return gap_end() + 1;
    return std::ranges::upper_bound(gap_end(), parts_.data() + parts_.size(), address, {}, &Part::end);
  }

  // The part that holds the address becomes the first above it.
  void move_gap_to(Count address) {
    while (below_ > 0 && parts_[below_ - 1].end > address) parts_[--above_] = parts_[--below_];
    while (parts_[above_].end <= address) parts_[below_++] = parts_[above_++];
  }

  [[gnu::noinline]] void grow() {
    const size_t more = parts_.size();
    parts_.insert(parts_.begin() + above_, more, {});
    above_ += more;
  }

  std::pmr::vector<Part> parts_;
  size_t below_ = 0;  ///< the gap is [below_, above_)
  size_t above_;
};

}  // namespace collsim

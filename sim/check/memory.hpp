#pragma once

#include <limits>
#include <memory_resource>
#include <vector>

#include "check/content.hpp"
#include "schedule/schedule.hpp"

namespace collsim {

/// A run of memory that has one content and one history.
struct Segment {
  static constexpr uint32_t none = ~0U;

  Count end = 0;
  Content content;
  OpId writer = none;
  uint32_t readers = none;  ///< since that write: the head of a list that the checker keeps
};

/// One rank's address space, as segments without gaps.
///
/// They lie in order on short pages, so that neighbours are neighbours in the cache and a cut moves few of them.
/// Algorithms work their way along a buffer, so each search starts from a cursor, where the last one ended.
class Memory {
 public:
  /// Pages come from `pool`, and are never given back.
  explicit Memory(std::pmr::memory_resource* pool);

  /// Calls `visit(addresses, segment)` over a range that is not empty, after cutting the segments at its ends.
  template <class Visit>
  void for_each(Range range, Visit visit) {
    cut(range);
    for (Count at = range.begin;; advance()) {
      Segment& segment = current();
      visit(Range{at, segment.end}, segment);
      if (segment.end == range.end) return;
      at = segment.end;
    }
  }

  void write(Range range, Content content, OpId writer);

 private:
  static constexpr size_t page_size = 32;
  /// A rank that moves whole buffers never needs more, and a full page each would outweigh its schedule.
  static constexpr size_t first_room = 6;
  static constexpr Count top = std::numeric_limits<Count>::max();

  using Segments = std::pmr::vector<Segment>;
  struct Page {
    Count end;
    Segments segments;
  };

  Segment& current() { return pages_[page_].segments[index_]; }
  /// Of the current segment.
  Count begin() const {
    return index_ > 0 ? pages_[page_].segments[index_ - 1].end : page_ > 0 ? pages_[page_ - 1].end : 0;
  }
  void advance() {
    if (++index_ < pages_[page_].segments.size()) return;
    ++page_;
    index_ = 0;
  }

  // These leave the cursor on the segment that holds the address, or the start of the range.
  void cut(Range range);
  void cut_at(Count address);
  void seek(Count address);

  Segments& insert_page(Count end, size_t room, std::pmr::memory_resource* pool);
  void split_page();

  std::vector<Page> pages_;
  uint32_t page_ = 0;
  uint32_t index_ = 0;
};

}  // namespace collsim

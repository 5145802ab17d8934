#include "check/memory.hpp"

#include <algorithm>

namespace collsim {

Memory::Memory(std::pmr::memory_resource* pool) { insert_page(top, first_room, pool).push_back({.end = top}); }

void Memory::write(Range range, Content content, OpId writer) {
  cut(range);
  // The segments of the range become one on each page.
  for (;; ++page_, index_ = 0) {
    Segments& segments = pages_[page_].segments;
    const Count end = std::min(range.end, pages_[page_].end);
    const auto first = segments.begin() + index_;
    *segments.erase(first, std::ranges::find(first, segments.end(), end, &Segment::end)) = {end, content, writer};
    if (end == range.end) return;
  }
}

void Memory::cut(Range range) {
  if (begin() == range.begin && current().end == range.end) return;
  cut_at(range.end);
  cut_at(range.begin);
}

void Memory::cut_at(Count address) {
  seek(address);
  if (begin() == address) return;
  if (pages_[page_].segments.size() == page_size) {
    split_page();
    seek(address);
  }
  Segment lower = current();
  lower.end = address;
  Segments& segments = pages_[page_].segments;
  if (segments.size() == first_room) segments.reserve(page_size);
  segments.insert(segments.begin() + index_++, lower);
}

void Memory::seek(Count address) {
  if (address >= pages_[page_].end || (page_ > 0 && address < pages_[page_ - 1].end)) {
    page_ = static_cast<uint32_t>(std::ranges::upper_bound(pages_, address, {}, &Page::end) - pages_.begin());
    index_ = 0;
  }
  const Segments& segments = pages_[page_].segments;
  while (segments[index_].end <= address) ++index_;
  while (index_ > 0 && segments[index_ - 1].end > address) --index_;
}

Memory::Segments& Memory::insert_page(Count end, size_t room, std::pmr::memory_resource* pool) {
  Segments& segments = pages_.insert(pages_.begin() + page_, {end, Segments(pool)})->segments;
  segments.reserve(room);
  return segments;
}

void Memory::split_page() {
  constexpr size_t half = page_size / 2;
  const Segments& full = pages_[page_].segments;
  Segments& lower = insert_page(full[half - 1].end, page_size, full.get_allocator().resource());
  Segments& upper = pages_[page_ + 1].segments;
  lower.assign(upper.begin(), upper.begin() + half);
  upper.erase(upper.begin(), upper.begin() + half);
  index_ = 0;
}

}  // namespace collsim

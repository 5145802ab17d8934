#include "check/memory.hpp"

namespace collsim {

void Memory::write(Range range, Content content, OpId writer) {
  recent_ = cut(range);
  for (auto next = std::next(recent_); next->first < range.end;) next = segments_.erase(next);
  recent_->second = {range.end, content, writer};
}

Memory::Segments::iterator Memory::cut(Range range) {
  cut_at(range.end);
  return cut_at(range.begin);
}

Memory::Segments::iterator Memory::cut_at(Count address) {
  const auto holds = [&] { return recent_->first <= address && address < recent_->second.end; };
  if (!holds()) std::advance(recent_, address < recent_->first ? -1 : 1);
  if (!holds()) recent_ = std::prev(segments_.upper_bound(address));
  if (recent_->first == address) return recent_;
  const Segment upper = recent_->second;
  recent_->second.end = address;
  return recent_ = segments_.emplace_hint(std::next(recent_), address, upper);
}

}  // namespace collsim

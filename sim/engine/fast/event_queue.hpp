#pragma once

#include <array>
#include <bit>
#include <queue>

#include "core/units.hpp"
#include "engine/fast/pool.hpp"

namespace collsim::fast {

constexpr Seconds never{std::numeric_limits<double>::infinity()};

/// Items by the time at which they are due.
/// Ranks in lock step give thousands of items the same time, so those share a list and one entry of the heap.
template <class Item>
class EventQueue {
 public:
  Seconds next() const { return heap_.empty() ? never : heap_.top().time; }

  void add(Seconds time, Item item) {
    Entry& recent = recent_for(time);
    if (recent.time != time) {
      recent = {time, lists_.acquire()};
      heap_.push(recent);
    }
    lists_[recent.list].push_back(item);
  }

  /// Removes and visits some of the items that are due next. The visitor must add none.
  template <class Visit>
  void take_next(Visit visit) {
    const Entry first = heap_.top();
    heap_.pop();
    if (Entry& recent = recent_for(first.time); recent.time == first.time) recent = {};
    for (const Item item : lists_[first.list]) visit(item);
    lists_[first.list].clear();
    lists_.release(first.list);
  }

 private:
  struct Entry {
    Seconds time{-1};
    uint32_t list = none;

    bool operator<(const Entry& other) const { return time.value() > other.time.value(); }
  };

  // A cache: a time that has dropped out of it only begins another list.
  Entry& recent_for(Seconds time) {
    return recent_[std::bit_cast<uint64_t>(time.value()) * 0x9e3779b97f4a7c15 >> (64 - recent_bits)];
  }

  static constexpr int recent_bits = 10;

  Pool<std::vector<Item>> lists_;
  std::priority_queue<Entry> heap_;
  std::array<Entry, 1 << recent_bits> recent_;
};

}  // namespace collsim::fast

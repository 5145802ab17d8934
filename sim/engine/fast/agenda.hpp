#pragma once

#include <array>
#include <bit>
#include <queue>

#include "core/units.hpp"
#include "engine/fast/pool.hpp"

namespace collsim::fast {

constexpr Seconds never{std::numeric_limits<double>::infinity()};

/// Items by the time at which they are due.
/// Ranks in lock step give thousands of items the same time, so those are chained behind one entry of the heap.
template <class Item>
class Agenda {
 public:
  Seconds next() const { return chains_.empty() ? never : chains_.top().time; }

  void add(Seconds time, Item item) {
    const uint32_t link = links_.acquire();
    links_[link] = {item, none};
    Tail& tail = tail_for(time);
    if (tail.time == time)
      links_[tail.link].next = link;
    else
      chains_.push({time, link});
    tail = {time, link};
  }

  /// Removes and visits some of the items that are due next.
  template <class Visit>
  void take_next(Visit visit) {
    const Chain chain = chains_.top();
    chains_.pop();
    if (Tail& tail = tail_for(chain.time); tail.time == chain.time) tail = {};
    for (uint32_t id = chain.first; id != none;) {
      const Link link = links_[id];
      links_.release(id);
      id = link.next;
      visit(link.item);
    }
  }

 private:
  struct Link {
    Item item;
    uint32_t next;
  };
  struct Chain {
    Seconds time;
    uint32_t first;

    bool operator<(const Chain& other) const { return time.value() > other.time.value(); }
  };
  struct Tail {
    Seconds time{-1};
    uint32_t link = none;
  };

  // A cache: a time that has dropped out of it only begins another chain.
  Tail& tail_for(Seconds time) {
    return tails_[std::bit_cast<uint64_t>(time.value()) * 0x9e3779b97f4a7c15 >> (64 - tail_bits)];
  }

  static constexpr int tail_bits = 10;

  Pool<Link> links_;
  std::priority_queue<Chain> chains_;
  std::array<Tail, 1 << tail_bits> tails_;
};

}  // namespace collsim::fast

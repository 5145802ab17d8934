#pragma once

#include "engine/fast/pool.hpp"

namespace collsim::fast {

/// A heap of ids, least key first, in which any id can be found again. The caller keeps each id's place, so that
/// many heaps can divide one set of ids among them.
class Heap {
 public:
  struct Entry {
    double key;
    uint32_t id;
  };
  /// By id; `none` for one that is in no heap.
  using Places = std::vector<uint32_t>;

  bool empty() const { return entries_.empty(); }
  const Entry& top() const { return entries_.front(); }
  double key(uint32_t id, const Places& places) const { return entries_[places[id]].key; }

  /// Adds the id, or changes its key.
  void set(uint32_t id, double key, Places& places) {
    if (places[id] != none) return sift(places[id], {key, id}, places);
    entries_.emplace_back();
    sift(entries_.size() - 1, {key, id}, places);
  }

  void erase(uint32_t id, Places& places) {
    const uint32_t place = places[id];
    if (place == none) return;
    places[id] = none;
    const Entry last = entries_.back();
    entries_.pop_back();
    if (place < entries_.size()) sift(place, last, places);
  }

 private:
  void sift(size_t hole, Entry entry, Places& places) {
    const auto fill_from = [&](size_t place) {
      entries_[hole] = entries_[place];
      places[entries_[hole].id] = static_cast<uint32_t>(hole);
      hole = place;
    };
    while (hole > 0 && entry.key < entries_[(hole - 1) / 2].key) fill_from((hole - 1) / 2);
    for (size_t child = 0; (child = 2 * hole + 1) < entries_.size();) {
      if (child + 1 < entries_.size()) child += entries_[child + 1].key < entries_[child].key ? 1 : 0;
      if (entries_[child].key >= entry.key) break;
      fill_from(child);
    }
    entries_[hole] = entry;
    places[entry.id] = static_cast<uint32_t>(hole);
  }

  std::vector<Entry> entries_;
};

}  // namespace collsim::fast

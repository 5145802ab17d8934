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
    rise(entries_.size() - 1, {key, id}, places);
  }

  void erase(uint32_t id, Places& places) {
    const uint32_t place = places[id];
    if (place == none) return;
    places[id] = none;
    const Entry last = entries_.back();
    entries_.pop_back();
    if (place < entries_.size()) sift(place, last, places);
  }

  /// Erases the ids that fail the test, in less time than it takes to erase them one by one.
  template <class Test>
  void keep_if(Test test, Places& places) {
    size_t kept = 0;
    for (const Entry entry : entries_) {
      places[entry.id] = none;
      if (test(entry.id)) rise(kept++, entry, places);
    }
    entries_.resize(kept);
  }

 private:
  void put(size_t place, Entry entry, Places& places) {
    entries_[place] = entry;
    places[entry.id] = static_cast<uint32_t>(place);
  }

  void rise(size_t hole, Entry entry, Places& places) {
    for (; hole > 0 && entry.key < entries_[(hole - 1) / 2].key; hole = (hole - 1) / 2)
      put(hole, entries_[(hole - 1) / 2], places);
    put(hole, entry, places);
  }

  void sift(size_t hole, Entry entry, Places& places) {
    const size_t size = entries_.size();
    for (size_t child = 0; (child = 2 * hole + 1) < size; hole = child) {
      if (child + 1 < size) child += static_cast<size_t>(entries_[child + 1].key < entries_[child].key);
      if (entries_[child].key >= entry.key) break;
      put(hole, entries_[child], places);
    }
    rise(hole, entry, places);
  }

  std::vector<Entry> entries_;
};

}  // namespace collsim::fast

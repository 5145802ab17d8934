#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/range.hpp"

namespace collsim {

/// An item of a sequence, with its position there.
template <class Item>
struct Numbered : Item {
  uint32_t id = 0;
};

/// The capacity that a full array of such items should grow to.
size_t grown_capacity(size_t items, size_t item_bytes);

/// A sequence that stores a run once: consecutive items, each of which differs from the one before by one stride.
/// Other items are stored as they are. Items can only be appended.
template <class Item>
class Runs {
  // An item is taken as a row of integers. Each prediction is compared with the real item, so any arithmetic is exact.
  static_assert(std::has_unique_object_representations_v<Item>);
  using Words = std::array<uint64_t, sizeof(Item) / sizeof(uint64_t)>;

  // A run, of which `stored_` has the first item and the stride; or items that it has one by one.
  struct Part {
    uint32_t begin = 0;
    uint32_t end = 0;
    uint32_t stored = 0;
    bool is_run = false;
  };

 public:
  Runs() = default;
  explicit Runs(const std::vector<Item>& items) {
    for (const Item& item : items) push_back(item);
  }

  size_t size() const { return parts_.back().end; }
  bool empty() const { return size() == 0; }
  /// The memory that it takes, in items.
  size_t stored() const { return stored_.size(); }

  Numbered<Item> operator[](size_t id) const { return item_of(part_at(id), static_cast<uint32_t>(id)); }

  void push_back(const Item& item) {
    const auto words = std::bit_cast<Words>(item);
    const uint32_t id = parts_.back().end;
    if (id % index_step == 0) index_.push_back(static_cast<uint32_t>(parts_.size() - 1));
    if (parts_.back().is_run && !same(words, words_of(parts_.back(), id)))
      parts_.push_back({id, id, static_cast<uint32_t>(stored_.size())});
    ++parts_.back().end;
    if (!parts_.back().is_run) store(words);
  }

  class Iterator {
   public:
    using value_type = Numbered<Item>;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const Runs& runs, size_t id)
        : runs_(&runs), part_(id < runs.size() ? &runs.part_at(id) : nullptr), id_(static_cast<uint32_t>(id)) {}
    value_type operator*() const { return runs_->item_of(*part_, id_); }
    Iterator& operator++() {
      if (++id_ == part_->end) ++part_;
      return *this;
    }
    Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
    bool operator==(const Iterator& other) const { return id_ == other.id_; }

   private:
    const Runs* runs_ = nullptr;
    const Part* part_ = nullptr;
    uint32_t id_ = 0;
  };

  struct Slice {
    Iterator first, last;
    Iterator begin() const { return first; }
    Iterator end() const { return last; }
  };

  Iterator begin() const { return {*this, 0}; }
  Iterator end() const { return {*this, size()}; }
  Slice slice(Range ids) const { return {Iterator(*this, ids.begin), Iterator(*this, ids.end)}; }

 private:
  static constexpr uint32_t shortest_run = 16;
  static constexpr uint32_t index_step = 32;

  static bool same(const Words& a, const Words& b) {
    uint64_t differences = 0;
    for (size_t i = 0; i < a.size(); ++i) differences |= a[i] ^ b[i];
    return differences == 0;
  }

  const Part& part_at(size_t id) const {
    const Part* part = &parts_[index_[id / index_step]];
    while (part->end <= id) ++part;
    return *part;
  }

  Words words_of(const Part& part, uint32_t id) const {
    if (!part.is_run) return stored_[part.stored + id - part.begin];
    Words words;
    for (size_t i = 0; i < words.size(); ++i)
      words[i] = stored_[part.stored][i] + stored_[part.stored + 1][i] * (id - part.begin);
    return words;
  }

  Numbered<Item> item_of(const Part& part, uint32_t id) const { return {std::bit_cast<Item>(words_of(part, id)), id}; }

  void store(const Words& words) {
    Part& part = parts_.back();
    Words stride{};
    if (part.end - part.begin > 1)
      for (size_t i = 0; i < words.size(); ++i) stride[i] = words[i] - stored_.back()[i];
    in_step_ = std::min(part.end - part.begin, same(stride, stride_) ? in_step_ + 1 : 2);
    stride_ = stride;
    if (stored_.size() == stored_.capacity()) stored_.reserve(grown_capacity(stored_.size(), sizeof(Item)));
    stored_.push_back(words);
    if (in_step_ < shortest_run) return;

    stored_.resize(stored_.size() - shortest_run + 1);
    stored_.push_back(stride);
    const Part run{part.end - shortest_run, part.end, static_cast<uint32_t>(stored_.size() - 2), true};
    part.end = run.begin;
    if (part.begin == part.end) parts_.pop_back();
    parts_.push_back(run);
  }

  std::vector<Part> parts_{1};
  std::vector<Words> stored_;
  std::vector<uint32_t> index_;  ///< for every `index_step` items, a part no later than the first one's
  Words stride_{};               ///< between the last two items
  uint32_t in_step_ = 0;         ///< how many of the last items have that stride
};

}  // namespace collsim

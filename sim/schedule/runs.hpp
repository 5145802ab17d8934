#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include <cstring>
#include "core/range.hpp"

namespace collsim {

/// An item of a sequence, with its position there.
template <class Item>
struct Numbered : Item {
  uint32_t id = 0;
};

/// The capacity that a full array of such items should grow to.
size_t grown_capacity(size_t items, size_t item_bytes);

/// A sequence that stores a run once: consecutive items, each of which differs from the one before by one stride. Where
/// only a few fields depart from a stride, it stores just those for each item. Items can only be appended.
template <class Item>
class Runs {
  // An item is taken as a row of integers. Each prediction is compared with the real item, so any arithmetic is exact.
  static_assert(std::has_unique_object_representations_v<Item>);
  static constexpr uint32_t width = sizeof(Item) / sizeof(uint32_t);
  using Words = std::array<uint32_t, width>;

  // Consecutive items. `stored_` has them as they are; or the first and the stride, and then for each item a row of the
  // words that do not follow that stride.
  struct Part {
    uint32_t begin = 0;
    uint32_t end = 0;
    size_t stored = 0;
    uint16_t irregular = 0;                ///< a bit for each such word
    uint8_t row = width;                   ///< its length: 0 in a run, and `width` if the items are as they are
    std::array<uint8_t, width> columns{};  ///< where the row has each; words that are equal share a place
  };

 public:
  Runs() = default;
  explicit Runs(const std::vector<Item>& items) {
    for (const Item& item : items) push_back(item);
  }

  size_t size() const { return parts_.back().end; }
  bool empty() const { return size() == 0; }
  size_t stored_bytes() const { return stored_.size() * sizeof(uint32_t); }

  Numbered<Item> operator[](size_t id) const { return item_of(part_at(id), static_cast<uint32_t>(id)); }

  void push_back(const Item& item) {
    Part* last = &parts_.back();
    if (last->end % index_step == 0) index_.push_back(static_cast<uint32_t>(parts_.size() - 1));
    if (last->row == 0 && is_next(item)) {
      ++last->end;
      next_ = stepped(next_, stride_, 1);
      return;
    }
    if (last->row < width || (last->end - last->begin) % group_size == 0) last = &begin_group();
    const uint32_t place = last->end++ - last->begin;
    std::memcpy(&stored_[last->stored + size_t{place} * width], &item, sizeof(item));
    if ((place + 1) % group_size == 0) pack_last_group();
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

  /// Calls `visit(item)` for each of those, in half the time that an iterator takes.
  template <class Visit>
  void for_each(Range ids, Visit visit) const {
    if (ids.empty()) return;
    std::array<Words, group_size> items;
    auto id = static_cast<uint32_t>(ids.begin);
    for (const Part* part = &part_at(id); id < ids.end; part += id == part->end) {
      const uint32_t count = std::min({part->end - id, static_cast<uint32_t>(ids.end) - id, group_size});
      unpack(*part, id - part->begin, count, items.data());
      for (uint32_t i = 0; i < count; ++i) visit(Numbered<Item>{std::bit_cast<Item>(items[i]), id++});
    }
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for_each({0, static_cast<Count>(size())}, visit);
  }

 private:
  static constexpr uint32_t group_size = 32;  ///< of the items in which a stride is looked for
  static constexpr uint32_t index_step = 32;

  // Wider loads would stall on an item that has just been written field by field.
  bool is_next(const Item& item) const {
    using Pairs = std::array<uint64_t, width / 2>;
    const auto given = std::bit_cast<Pairs>(item);
    const auto expected = std::bit_cast<Pairs>(next_);
#pragma GCC unroll 16
    for (size_t i = 0; i < given.size(); ++i)
      if (given[i] != expected[i]) return false;
    return true;
  }

  static Words stepped(Words words, const Words& stride, uint32_t times) {
#pragma GCC unroll 16
    for (uint32_t i = 0; i < width; ++i) words[i] += stride[i] * times;
    return words;
  }

  Words words_at(size_t place) const {
    Words words;
    std::memcpy(words.data(), &stored_[place], sizeof(words));
    return words;
  }

  const Part& part_at(size_t id) const {
    const Part* part = &parts_[index_[id / index_step]];
    while (part->end <= id) ++part;
    return *part;
  }

  void unpack(const Part& part, uint32_t first, uint32_t count, Words* items) const {
    if (part.row == width) {
      std::memcpy(items, &stored_[part.stored + size_t{first} * width], count * sizeof(Words));
      return;
    }
    const Words stride = words_at(part.stored + width);
    Words words = stepped(words_at(part.stored), stride, first);
    for (uint32_t i = 0; i < count; ++i, words = stepped(words, stride, 1)) items[i] = words;
    const uint32_t* rows = stored_.data() + part.stored + 2 * width + size_t{first} * part.row;
    for (uint32_t rest = part.irregular; rest != 0; rest &= rest - 1) {
      const int word = std::countr_zero(rest);
      for (uint32_t i = 0; i < count; ++i) items[i][word] = rows[i * part.row + part.columns[word]];
    }
  }

  Numbered<Item> item_of(const Part& part, uint32_t id) const {
    Words words;
    unpack(part, id - part.begin, 1, &words);
    return {std::bit_cast<Item>(words), id};
  }

  [[gnu::noinline]] Part& begin_group() {
    if (const Part& last = parts_.back(); last.row < width) parts_.push_back({last.end, last.end, stored_.size()});
    const size_t size = stored_.size() + size_t{group_size} * width;
    if (size > stored_.capacity()) stored_.reserve(grown_capacity(size, sizeof(uint32_t)));
    stored_.resize(size);
    return parts_.back();
  }

  // The words in which the items do not follow the stride. Each gets a column, unless an earlier word's will do.
  static Part irregular_words(const std::array<Words, group_size>& items, const Words& stride) {
    Words differences{};
    for (uint32_t i = 1; i < group_size; ++i)
#pragma GCC unroll 16
      for (uint32_t word = 0; word < width; ++word)
        differences[word] |= (items[i][word] - items[i - 1][word]) ^ stride[word];
    Part part{.row = 0};
    std::array<uint32_t, width> word_in{};
    for (uint32_t word = 0; word < width; ++word) {
      if (differences[word] == 0) continue;
      const auto equals = [&](uint32_t other) {
        return std::ranges::all_of(items, [&](const Words& item) { return item[word] == item[other]; });
      };
      part.irregular |= 1U << word;
      part.columns[word] = std::find_if(word_in.begin(), word_in.begin() + part.row, equals) - word_in.begin();
      if (part.columns[word] == part.row) word_in[part.row++] = word;
    }
    return part;
  }

  [[gnu::noinline]] void pack_last_group() {
    const size_t place = stored_.size() - size_t{group_size} * width;
    std::array<Words, group_size> items;
    std::memcpy(items.data(), &stored_[place], sizeof(items));
    stride_ = stepped(items[1], items[0], ~0U);
    next_ = stepped(items.back(), stride_, 1);
    Part packed = irregular_words(items, stride_);
    if (3 * packed.row > width) return;  // too little would be saved to pay for the unpacking

    std::ranges::copy(stride_, &stored_[place + width]);
    uint32_t* rows = &stored_[place + 2 * width];
    for (uint32_t rest = packed.irregular; rest != 0; rest &= rest - 1) {
      const int word = std::countr_zero(rest);
      for (uint32_t i = 0; i < group_size; ++i) rows[i * packed.row + packed.columns[word]] = items[i][word];
    }
    stored_.resize(place + 2 * width + size_t{group_size} * packed.row);
    packed.stored = place;
    packed.end = parts_.back().end;
    packed.begin = parts_.back().end -= group_size;
    if (parts_.back().begin == parts_.back().end) parts_.pop_back();
    parts_.push_back(packed);
  }

  std::vector<Part> parts_{1};
  std::vector<uint32_t> stored_;
  std::vector<uint32_t> index_;  ///< for every `index_step` items, a part no later than the first one's
  Words stride_{};               ///< these two, if the last part is a run
  Words next_{};
};

}  // namespace collsim

#pragma once

#include <cstdint>
#include <vector>

namespace collsim::fast {

constexpr uint32_t none = ~uint32_t{0};

/// Objects known by index. One that is released is handed out again as it was left, with the memory that it holds.
template <class Item>
class Pool {
 public:
  uint32_t acquire() {
    if (spare_.empty()) {
      items_.emplace_back();
      return static_cast<uint32_t>(items_.size() - 1);
    }
    const uint32_t id = spare_.back();
    spare_.pop_back();
    return id;
  }
  void release(uint32_t id) { spare_.push_back(id); }

  Item& operator[](uint32_t id) { return items_[id]; }
  const Item& operator[](uint32_t id) const { return items_[id]; }

 private:
  std::vector<Item> items_;
  std::vector<uint32_t> spare_;
};

}  // namespace collsim::fast

#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "schedule/schedule.hpp"

namespace collsim {

/// A schedule's dependencies, grouped by one of their ends. Each group keeps the order of the schedule.
template <class Key, class Item>
class Adjacency {
 public:
  Adjacency(const Schedule& schedule, Key Dependency::*key, Item Dependency::*item)
      : starts_(3 * schedule.operations.size() + 2), items_(schedule.dependencies.size()) {
    // Counted two places ahead, so that filling the groups leaves each start where it belongs.
    for (const Dependency& dependency : schedule.dependencies) ++starts_[(dependency.*key).index() + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Dependency& dependency : schedule.dependencies)
      items_[starts_[(dependency.*key).index() + 1]++] = dependency.*item;
  }

  std::span<const Item> operator[](Key key) const {
    return {items_.data() + starts_[key.index()], items_.data() + starts_[key.index() + 1]};
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<Item> items_;
};

/// The events that each gate waits for.
using Prerequisites = Adjacency<Gate, Event>;
/// The gates that wait for each event.
using Waiters = Adjacency<Event, Gate>;

inline Prerequisites prerequisites_of(const Schedule& schedule) {
  return {schedule, &Dependency::gate, &Dependency::event};
}
inline Waiters waiters_of(const Schedule& schedule) { return {schedule, &Dependency::event, &Dependency::gate}; }

}  // namespace collsim

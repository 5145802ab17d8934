#pragma once

#include <functional>

#include "schedule/schedule.hpp"

namespace collsim::test {

inline void edit(Schedule& schedule, OpId id, const std::function<void(Operation&)>& change) {
  std::vector<Operation> all(schedule.operations.begin(), schedule.operations.end());
  change(all[id]);
  schedule.operations = Runs(all);
}

inline void drop_dependencies(Schedule& schedule, const std::function<bool(const Numbered<Dependency>&)>& is_dropped) {
  uint32_t id = 0;
  const Dependencies all = schedule.dependencies();
  schedule.precedence = {};
  all.for_each([&](const Dependency& one) {
    if (!is_dropped({one, id++})) schedule.require(one);
  });
}

}  // namespace collsim::test

#pragma once

#include <numeric>
#include <span>

#include "schedule/schedule.hpp"

namespace collsim {

/// The events that each gate of a schedule waits for.
class Prerequisites {
 public:
  /// `more` are dependencies beyond the schedule's own.
  explicit Prerequisites(const Schedule& schedule, const std::vector<Dependency>& more = {})
      : starts_(3 * schedule.operations.size() + 2), events_(schedule.dependencies().size() + more.size()) {
    const auto for_all = [&](auto visit) {
      schedule.dependencies().for_each(visit);
      for (const Dependency& one : more) visit(one);
    };
    // Counted two places ahead, so that filling the groups leaves each start where it belongs.
    for_all([&](const Dependency& one) { ++starts_[one.gate.index() + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for_all([&](const Dependency& one) { events_[starts_[one.gate.index() + 1]++] = one.event; });
  }

  std::span<const Event> operator[](Gate gate) const {
    return {events_.data() + starts_[gate.index()], events_.data() + starts_[gate.index() + 1]};
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<Event> events_;
};

}  // namespace collsim

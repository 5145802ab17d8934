#pragma once

#include <algorithm>
#include <vector>

#include "engine/engine.hpp"
#include "schedule/schedule.hpp"

namespace collsim {

inline int lanes_per_rank(const Schedule& schedule) {
  int lanes = 1;
  for (const Traits& traits : schedule.traits)
    lanes = std::max({lanes, traits.source_lane + 1, traits.target_lane + 1});
  return lanes;
}

/// The CPUs or thread blocks of all ranks, on which overheads queue.
class Lanes {
 public:
  Lanes(const Schedule& schedule, const Engine& clock)
      : schedule_(schedule), clock_(clock), free_at_(static_cast<size_t>(schedule.call.ranks) * per_rank_) {}

  /// These queue work at one end of the operation, and return how long from now it will be done.
  Seconds occupy_source(const Operation& op, Seconds work) {
    return work == Seconds() ? work : occupy(source_of(op), work);
  }
  Seconds occupy_target(const Operation& op, Seconds work) {
    return work == Seconds() ? work : occupy(target_of(op), work);
  }

  /// How long from now the target's lane will have done what is queued on it.
  Seconds target_backlog(const Operation& op) const {
    return std::max(Seconds(), free_at_[target_of(op)] - clock_.now());
  }

 private:
  size_t index(Rank rank, int lane) const { return static_cast<size_t>(rank) * per_rank_ + lane; }
  size_t source_of(const Operation& op) const { return index(op.from, schedule_.traits_of(op).source_lane); }
  size_t target_of(const Operation& op) const { return index(op.to, schedule_.traits_of(op).target_lane); }

  Seconds occupy(size_t lane, Seconds work) {
    const Seconds now = clock_.now();
    free_at_[lane] = std::max(free_at_[lane], now) + work;
    return free_at_[lane] - now;
  }

  const Schedule& schedule_;
  const Engine& clock_;
  int per_rank_ = lanes_per_rank(schedule_);
  std::vector<Seconds> free_at_;
};

}  // namespace collsim

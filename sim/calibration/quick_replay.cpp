#include "calibration/quick_replay.hpp"

namespace collsim {

// An alltoall's flows are all in flight together, and so each is dearer.
int64_t replay_work(const Schedule& schedule, const Conditions& conditions) {
  const int weight = schedule.call.collective == Collective::alltoall ? 5 : 1;
  return (std::ssize(schedule.operations) * weight + 1) * conditions.iterations;
}

// Where each rank waits for all the others, calls barely overlap, so each of a few takes as long as each of many.
Conditions shortened(const Schedule& schedule, Conditions conditions, int64_t work) {
  using enum Collective;
  if (std::ranges::count(std::array{allreduce, allgather, reduce_scatter, alltoall}, schedule.call.collective) > 0)
    conditions.iterations =
        static_cast<int>(std::clamp<int64_t>(work / replay_work(schedule, {}), 1, conditions.iterations));
  return conditions;
}

Seconds quick_time(const Point& point, const Schedule& schedule, const Platform& platform,
                   const Conditions& conditions) {
  const Timeline timeline = replay(schedule, platform, conditions, EngineKind::fast).timeline;
  return std::max(Seconds(1e-12), time_per_call(timeline, point.scenario.effective_timing(), schedule.call.root,
                                                conditions.iterations));
}

}  // namespace collsim

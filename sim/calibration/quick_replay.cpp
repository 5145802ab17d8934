#include "calibration/quick_replay.hpp"

#include <algorithm>

namespace collsim {

// An alltoall's flows are all in flight together, and so each is dearer.
int64_t replay_work(const Schedule& schedule, int iterations) {
  const int weight = schedule.call.collective == Collective::alltoall ? 5 : 1;
  return (std::ssize(schedule.operations) * weight + 1) * iterations;
}

// Where each rank waits for all the others, calls barely overlap, so each of a few takes as long as each of many.
int fewer_iterations(const Schedule& schedule, int iterations, int64_t work) {
  using enum Collective;
  if (std::ranges::count(std::array{allreduce, allgather, reduce_scatter, alltoall}, schedule.call.collective) == 0)
    return iterations;
  return static_cast<int>(std::clamp<int64_t>(work / replay_work(schedule, 1), 1, iterations));
}

Seconds quick_time(Request request, const Prepared& prepared, int iterations) {
  request.engine = EngineKind::fast;
  request.iterations = iterations;
  const Result result = simulate(request, {.check = false, .time_only = true, .reuse = &prepared});
  return std::max(Seconds(1e-12), *result.require_done().time);
}

}  // namespace collsim

#include "run/activity.hpp"

#include "engine/costs.hpp"

namespace collsim {

std::vector<Activity> activities(const Observation& seen) {
  const Schedule& schedule = seen.schedule;
  Costs costs(schedule, seen.platform, seen.conditions.library);
  std::map<const Stream*, Seconds> ring_starts;  // every hop of a ring is busy for as long as its one flow
  std::vector<Activity> all;
  for (OpId id = 0; id < schedule.operations.size(); ++id) {
    const Operation& op = schedule.operations[id];
    const Traits& traits = schedule.traits_of(op);
    const OperationTimes& times = seen.timeline.operations[id];
    if (op.action == Action::circulate) ring_starts[traits.stream.get()] = times.flowing;
    if (op.action == Action::circulate || op.action == Action::wait) continue;

    Seconds work_begins = times.started - costs.issue(op);
    if (!op.is_local()) {
      const auto ring = ring_starts.find(traits.stream.get());
      const Seconds begin = ring != ring_starts.end() ? ring->second : times.flowing - costs.passage(op).latency;
      all.push_back({Term::transfer, op.from, op.to, begin, times.arrived + costs.landing(op), id});
      work_begins = times.delivered - Seconds(costs.work(op).bytes / Platform::full_speed.value());
    }
    if (work_begins < times.delivered) all.push_back({work_term(op), op.to, op.to, work_begins, times.delivered, id});
  }
  std::ranges::stable_sort(all, {}, &Activity::begin);
  return all;
}

}  // namespace collsim

#include "run/activity.hpp"

namespace collsim {

std::vector<Activity> activities(const Observation& seen) {
  const Schedule& schedule = seen.schedule;
  std::map<int, Seconds> ring_starts;  // by stream; every hop of a ring is busy for as long as its one flow
  std::vector<Activity> all;
  for (const ScheduledOp& op : schedule.operations) {
    const OpId id = op.id;
    CostModel& costs = seen.costs.of(op);
    const Traits& traits = schedule.traits_of(op);
    const OperationTimes& times = seen.timeline.operations[id];
    if (op.action == Action::circulate) ring_starts[traits.stream] = times.flowing;
    if (op.action == Action::circulate || op.action == Action::wait) continue;

    Seconds work_begins = times.started - costs.issue(op);
    if (!op.is_local()) {
      const auto ring = ring_starts.find(traits.stream);
      const Seconds begin = ring != ring_starts.end() ? ring->second : times.flowing - costs.transfer(op).latency;
      all.push_back({Term::transfer, op.from, op.to, begin, times.arrived + costs.landing(op), id});
      work_begins = times.delivered - costs.work(op);
    }
    if (work_begins < times.delivered) all.push_back({work_term(op), op.to, op.to, work_begins, times.delivered, id});
  }
  std::ranges::stable_sort(all, {}, &Activity::begin);
  return all;
}

}  // namespace collsim

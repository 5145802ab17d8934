#include "run/critical_path.hpp"

#include <numeric>

#include "run/links.hpp"
#include "schedule/prerequisites.hpp"

namespace collsim {
namespace {

// What something waited for: an event, or without one the entry of a rank into the call.
struct Cause {
  Seconds time;
  std::optional<Event> event;
  Rank rank = 0;
};

// Goes through the executor's stages backwards. Each segment ends where the last one began, so that they add up.
class Walk {
 public:
  explicit Walk(const Observation& seen) : seen_(seen) {}

  std::vector<PathSegment> from_exit_of(Rank rank) {
    now_ = seen_.timeline.finish[rank];
    rounding_ = now_ * 1e-12 + Seconds(1e-14);
    std::vector<int> awaited(program_.steps.size());
    std::iota(awaited.begin(), awaited.end(), 0);
    while (!awaited.empty()) {
      step_ = std::ranges::max(awaited, {}, [&](int step) { return std::pair(times_in(step, rank).left, step); });
      if (program_.steps[step_].members_only && !times_in(step_, rank).takes_part()) break;
      if (times_in(step_, rank).takes_part()) rank = back_through_step(rank);
      awaited = program_.steps[step_].after;
    }
    phase_.reset();
    spend(Term::overhead, rank, seen_.conditions.arrivals.empty() ? Seconds() : seen_.conditions.arrivals[rank]);
    spend(Term::waiting, rank, Seconds());
    if (!path_.empty()) path_.back().begin = Seconds();
    return {path_.rbegin(), path_.rend()};
  }

 private:
  // Returns the rank whose entry the path begins with.
  Rank back_through_step(Rank rank) {
    const ProgramStep& step = program_.steps[step_];
    Cause cause = entry(rank);
    for (const ScheduledOp& op : schedule_.operations.slice(step.operations)) {
      if (op.from == rank) consider(cause, released(op.id));
      if (op.to == rank) consider(cause, delivered(op.id));
    }
    while (cause.event) cause = step_back(*cause.event);
    op_.reset();
    phase_ = schedule_.is_program() ? std::optional(step.phase) : std::nullopt;
    if (phase_) spend(Term::overhead, cause.rank, times_in(step_, cause.rank).reached);
    return cause.rank;
  }

  Cause step_back(Event event) {
    const ScheduledOp op = schedule_.operations[event.op()];
    const OperationTimes& times = seen_.timeline.operations[op.id];
    const bool is_eager = costs_.of(op).handshake(op) == Handshake::eager;
    op_ = op.id;
    phase_ = schedule_.traits_of(op).phase;
    if (event.stage() == Progress::delivered)
      if (const std::optional<Cause> cause = back_to_arrival(op, times)) return *cause;
    if (event.stage() == Progress::delivered || (event.stage() == Progress::released && !is_eager))
      if (const std::optional<Cause> cause = back_to_start(op, times)) return *cause;
    spend(op.action == Action::compute ? Term::computation : Term::overhead, op.from, times.ready);
    return opener({op.id, Step::send}, entry(op.from));
  }

  // These two stop early, with the cause, where the operation was held up by something other than itself.
  std::optional<Cause> back_to_arrival(const ScheduledOp& op, const OperationTimes& times) {
    const Cause posted = posting(op);
    const Seconds matched = std::max(times.arrived, posted.time);
    const bool has_work = costs_.of(op).work(op) > Seconds();
    const Seconds received =
        has_work ? matched + costs_.of(op).reception(op) + costs_.of(op).landing(op) : times.delivered;
    const Cause free = opener({op.id, Step::apply}, {});
    spend(work_term(op), op.to, std::max(received, free.time));
    if (free.event && free.time >= received - rounding_) return free;
    spend(Term::latency, op.from, now_ - costs_.of(op).landing(op));
    spend(Term::overhead, op.to, matched);
    return posted.time > times.arrived + rounding_ ? std::optional(posted) : std::nullopt;
  }

  std::optional<Cause> back_to_start(const ScheduledOp& op, const OperationTimes& times) {
    const Transfer moved = costs_.of(op).transfer(op);
    if (op.action == Action::circulate) {
      split_circulation(op, moved.flow, times.flowing);
    } else {
      spend(Term::contention, op.from, times.flowing + time_alone(moved.flow, moved.flow.cap));
      spend(Term::transfer, op.from, times.flowing);
    }
    const Handshake handshake = costs_.of(op).handshake(op);
    const Seconds asked = times.started + (handshake == Handshake::rendezvous ? moved.latency : Seconds());
    const Cause posted = posting(op);
    const bool waited =
        (handshake == Handshake::synchronous || handshake == Handshake::rendezvous) && posted.time > asked + rounding_;
    spend(Term::latency, op.from, waited ? posted.time : times.started);
    return waited ? std::optional(posted) : std::nullopt;
  }

  // The cap of a ring's one flow holds its hops' latencies and its sharing with the call's other rings. What its own
  // bytes need of its links or its channels is transfer, what the others add to its busiest link is contention, and the
  // rest is latency.
  void split_circulation(const ScheduledOp& op, const Flow& flow, Seconds begin) {
    const Seconds paced(flow.bytes / flow.cap.value());
    const Seconds alone = std::min(paced, std::max(time_alone(flow, unlimited), costs_.of(op).least_circulation(op)));
    Seconds busy = alone;
    for (const ResourceId link : flow.resources) busy = std::max(busy, busy_time(seen_, link));
    const Seconds latency = paced - std::min(paced, busy);
    spend(Term::contention, op.from, begin + latency + alone);
    spend(Term::transfer, op.from, begin + latency);
  }

  Seconds time_alone(const Flow& flow, Rate cap) const {
    return Seconds(flow.bytes / rate_alone(seen_.platform, flow.resources, cap).value());
  }

  // What is within rounding of nothing goes to the segment before.
  void spend(Term term, Rank rank, Seconds since) {
    if (now_ - since <= rounding_) return;
    path_.push_back({term, since, now_, rank, op_, phase_});
    now_ = since;
  }

  Cause posting(const ScheduledOp& op) const {
    return opener({op.id, Step::receive}, schedule_.is_two_sided(op) ? entry(op.to) : Cause());
  }

  Cause opener(Gate gate, Cause latest) const {
    for (const Event event : prerequisites_[gate]) consider(latest, event);
    return latest;
  }

  void consider(Cause& latest, Event event) const {
    static constexpr std::array moments{&OperationTimes::started, &OperationTimes::released,
                                        &OperationTimes::delivered};
    const Seconds time = seen_.timeline.operations[event.op()].*moments[static_cast<size_t>(event.stage())];
    // Among equals it follows the data, which is what a reader expects to see.
    const bool wins_ties = !latest.event || event.stage() == Progress::delivered;
    if (time > latest.time || (wins_ties && time == latest.time)) latest = {time, event};
  }

  const StepTimes& times_in(int step, Rank rank) const { return seen_.timeline.in_step(step, rank); }
  Cause entry(Rank rank) const { return {times_in(step_, rank).entered, std::nullopt, rank}; }

  const Observation& seen_;
  const Schedule& schedule_ = seen_.schedule;
  const Costs& costs_ = seen_.costs;
  const Program program_ = schedule_.as_program();
  const Prerequisites prerequisites_{schedule_};
  std::vector<PathSegment> path_;  ///< latest first
  Seconds now_;
  Seconds rounding_;
  int step_ = 0;
  std::optional<OpId> op_;
  std::optional<int> phase_;
};

}  // namespace

Term work_term(const Operation& op) {
  return op.action == Action::compute ? Term::computation : op.action == Action::copy ? Term::copying : Term::reduction;
}

std::vector<PathSegment> critical_path(const Observation& seen) {
  const std::vector<Seconds>& finish = seen.timeline.finish;
  const auto last = static_cast<Rank>(std::ranges::max_element(finish) - finish.begin());
  return Walk(seen).from_exit_of(seen.timing == Timing::root ? seen.schedule.call.root : last);
}

}  // namespace collsim

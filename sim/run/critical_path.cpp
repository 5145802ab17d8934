#include "run/critical_path.hpp"

#include "engine/costs.hpp"
#include "run/links.hpp"
#include "schedule/adjacency.hpp"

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
  explicit Walk(const Observation& seen)
      : seen_(seen),
        schedule_(seen.schedule),
        costs_(schedule_, seen.platform, seen.conditions.library),
        prerequisites_(prerequisites_of(schedule_)) {}

  std::vector<PathSegment> from_exit_of(Rank rank) {
    now_ = seen_.timeline.finish[rank];
    dust_ = now_ * 1e-12 + Seconds(1e-14);
    Cause cause = entry(rank);
    for (OpId op = 0; op < schedule_.operations.size(); ++op) {
      if (schedule_.operations[op].from == rank) consider(cause, released(op));
      if (schedule_.operations[op].to == rank) consider(cause, delivered(op));
    }
    while (cause.event) cause = step_back(*cause.event);
    op_.reset();
    spend(Term::overhead, cause.rank, arrival(cause.rank));
    spend(Term::waiting, cause.rank, Seconds());
    if (!path_.empty()) path_.back().begin = Seconds();
    return {path_.rbegin(), path_.rend()};
  }

 private:
  Cause step_back(Event event) {
    const OpId id = event.op();
    const Operation& op = schedule_.operations[id];
    const OperationTimes& times = seen_.timeline.operations[id];
    const bool is_eager = costs_.handshake(op) == Handshake::eager;
    op_ = id;
    if (event.stage() == Progress::delivered)
      if (const std::optional<Cause> cause = back_to_arrival(id, op, times)) return *cause;
    if (event.stage() == Progress::delivered || (event.stage() == Progress::released && !is_eager))
      if (const std::optional<Cause> cause = back_to_start(id, op, times)) return *cause;
    spend(op.action == Action::compute ? Term::computation : Term::overhead, op.from, times.ready);
    return opener({id, Step::send}, entry(op.from));
  }

  // These two stop early, with the cause, where the operation was held up by something other than itself.
  std::optional<Cause> back_to_arrival(OpId id, const Operation& op, const OperationTimes& times) {
    const Cause posted = posting(id, op);
    const Seconds matched = std::max(times.arrived, posted.time);
    const bool has_work = costs_.work(op).bytes > 0;
    const Seconds received = has_work ? matched + costs_.reception(op) + costs_.landing(op) : times.delivered;
    const Cause free = opener({id, Step::apply}, {});
    spend(work_term(op), op.to, std::max(received, free.time));
    if (free.event && free.time >= received - dust_) return free;
    spend(Term::latency, op.from, now_ - costs_.landing(op));
    spend(Term::overhead, op.to, matched);
    return posted.time > times.arrived + dust_ ? std::optional(posted) : std::nullopt;
  }

  std::optional<Cause> back_to_start(OpId id, const Operation& op, const OperationTimes& times) {
    const Costs::Passage passage = costs_.passage(op);
    if (op.action == Action::circulate) {
      split_circulation(op, passage.flow, times.flowing);
    } else {
      spend(Term::contention, op.from, times.flowing + time_alone(passage.flow, passage.flow.cap));
      spend(Term::transfer, op.from, times.flowing);
    }
    const Handshake handshake = costs_.handshake(op);
    const Seconds asked = times.started + (handshake == Handshake::rendezvous ? passage.latency : Seconds());
    const Cause posted = posting(id, op);
    const bool waited =
        (handshake == Handshake::synchronous || handshake == Handshake::rendezvous) && posted.time > asked + dust_;
    spend(Term::latency, op.from, waited ? posted.time : times.started);
    return waited ? std::optional(posted) : std::nullopt;
  }

  // The cap of a ring's one flow holds its hops' latencies and its sharing with the call's other rings. What its own
  // bytes need of its links or its channels is transfer, what the others add to its busiest link is contention, and the
  // rest is latency.
  void split_circulation(const Operation& op, const Flow& flow, Seconds begin) {
    const Seconds paced(flow.bytes / flow.cap.value());
    const Seconds alone = std::min(paced, std::max(time_alone(flow, unlimited), costs_.streams().channel_time(op)));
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
    if (now_ - since <= dust_) return;
    path_.push_back({term, since, now_, rank, op_});
    now_ = since;
  }

  Cause posting(OpId id, const Operation& op) const {
    return opener({id, Step::receive}, schedule_.is_two_sided(op) ? entry(op.to) : Cause());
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

  Seconds arrival(Rank rank) const {
    return seen_.conditions.arrivals.empty() ? Seconds() : seen_.conditions.arrivals[rank];
  }
  Cause entry(Rank rank) const { return {arrival(rank) + costs_.call_overhead(), std::nullopt, rank}; }

  const Observation& seen_;
  const Schedule& schedule_;
  Costs costs_;
  Prerequisites prerequisites_;
  std::vector<PathSegment> path_;  ///< latest first
  Seconds now_;
  Seconds dust_;
  std::optional<OpId> op_;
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

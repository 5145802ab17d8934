#include "engine/rounds/round_replay.hpp"

#include "engine/rounds/round_links.hpp"
#include "schedule/step_order.hpp"

namespace collsim {
namespace rounds {
namespace {

// The stages are those of the executor, with a time in place of each event.
class RoundReplay {
 public:
  RoundReplay(const Schedule& schedule, const Platform& platform, const Costs& costs, const Conditions& conditions)
      : schedule_(schedule), platform_(platform), costs_(costs), conditions_(conditions) {
    timeline_.tier_bytes.resize(platform.network().tiers().size());
    if (conditions.time_operations) timeline_.operations.resize(schedule.operations.size());
    for (Rank rank = 0; rank < schedule.call.ranks; ++rank) ranks_[rank].ready = arrival(rank) + costs.entries[0];
  }

  std::optional<Timeline> run() {
    const auto begin = [&](const ScheduledOp& op, bool is_staged) { send(round_.add(op, is_staged)); };
    if (!for_each_round(schedule_, "replaying", begin, [&] { return end_round(); })) return std::nullopt;
    timeline_.link_bytes = links_.bytes();
    const Seconds entry = costs_.entries[0];
    for (Rank rank = 0; rank < schedule_.call.ranks; ++rank) {
      timeline_.finish.push_back(ranks_[rank].ready);
      if (conditions_.time_operations)
        timeline_.steps.push_back(
            {arrival(rank) + std::min(entry, costs_.program_entry), arrival(rank) + entry, ranks_[rank].ready, 0});
    }
    return std::move(timeline_);
  }

 private:
  struct RankState {
    Seconds ready;      ///< its last step is complete
    Seconds may_stage;  ///< its sends have left, and its staged operations so far are done
    Seconds memory_free;
    Seconds processor_free;
  };
  struct Lane {
    Seconds free;
    Seconds last_time;  ///< of the last work to reach it
    OpId last_op = 0;
  };

  Seconds arrival(Rank rank) const { return conditions_.arrivals.empty() ? Seconds() : conditions_.arrivals[rank]; }

  // Work that reaches a lane just as the receiver's step begins takes its turn among that step's sends, by its number.
  // Work that comes later follows them all, and so is left to the end of the round.
  void send(Message& message) {
    const Overheads& own = message.overheads;
    OperationTimes& at = message.at;
    at.started = at.ready = ranks_[message.from].ready;
    message.posted = ranks_[message.to].ready;
    message.is_received = false;
    if (own.issue > Seconds() || own.tail > Seconds()) {
      Lane& lane = turn_on(message.from, own.source_lane, at.ready, message.id);
      lane.free = std::max(lane.free, at.ready) + own.issue;
      if (own.issue > Seconds()) at.started = lane.free;
      lane.free += own.tail;
    }
    if (own.handshake == Handshake::rendezvous) {
      if (is_early(at.started + message.latency, message))
        answer(message);
      else
        unanswered_.push_back(round_.messages().size() - 1);
      return;
    }
    at.flowing =
        (own.handshake == Handshake::synchronous ? std::max(at.started, message.posted) : at.started) + message.latency;
    flow(message);
    if (own.reception > Seconds() && is_early(at.arrived, message)) receive(message);
  }

  static bool is_early(Seconds time, const Message& message) { return time <= message.posted * rounding; }

  void answer(Message& message) {
    const Seconds matched = std::max(message.at.started + message.latency, message.posted);
    const Lane& lane = turn_on(message.to, message.overheads.target_lane, matched, message.id);
    message.at.flowing = std::max(matched, lane.free) + 2 * message.latency;
    is_exact_ &= message.latency > Seconds();
    flow(message);
  }

  void flow(Message& message) {
    is_exact_ &= links_.add(message);
    release(message);
  }

  void release(Message& message) {
    OperationTimes& at = message.at;
    at.released = message.overheads.handshake == Handshake::eager ? at.started : at.arrived;
    Seconds& may_stage = ranks_[message.from].may_stage;
    if (!message.kind.is_on_one_rank) may_stage = std::max(may_stage, at.released);
  }

  void receive(Message& message) {
    message.is_received = true;
    message.received = std::max(message.at.arrived, message.posted);
    if (message.overheads.reception == Seconds()) return;
    Lane& lane = turn_on(message.to, message.overheads.target_lane, message.received, message.id);
    message.received = lane.free = std::max(lane.free, message.received) + message.overheads.reception;
  }

  void apply(Message& message) {
    RankState& target = ranks_[message.to];
    Seconds time = message.received + message.landing;
    if (message.is_staged) time = std::max(time, target.may_stage);
    if (message.overheads.work > 0) {
      const bool computes = message.kind.action == Action::compute;
      Seconds& free = computes ? target.processor_free : target.memory_free;
      const Rate speed =
          platform_.capacities()[computes ? platform_.processor(message.to) : platform_.memory(message.to)];
      is_exact_ &= time * rounding >= free;
      free = time += Seconds(message.overheads.work / speed.value());
    }
    if (message.is_staged) target.may_stage = time;
    message.at.delivered = time;
  }

  bool end_round() {
    const std::span<Message> messages = round_.messages();
    for (const size_t place : unanswered_) answer(messages[place]);
    unanswered_.clear();
    if (!is_exact_ || !round_.has_plain_flows()) return false;
    if (links_.share(messages))
      for (Message& message : messages) {
        release(message);
        is_exact_ &= !message.is_received || is_early(message.at.arrived, message);
      }
    for (Message& message : messages) {
      if (!message.is_received) receive(message);
      apply(message);
      record(message);
    }
    round_.begin_next();
    return is_exact_;
  }

  void record(const Message& message) {
    const OperationTimes& at = message.at;
    ranks_[message.from].ready = std::max(ranks_[message.from].ready, at.released);
    ranks_[message.to].ready = std::max(ranks_[message.to].ready, at.delivered);
    if (message.kind.count > 0) timeline_.delivery = std::max(timeline_.delivery, at.delivered);
    if (!message.kind.is_on_one_rank) timeline_.tier_bytes[message.tier] += schedule_.call.element * message.kind.count;
    if (conditions_.time_operations) timeline_.operations[message.id] = at;
  }

  Lane& turn_on(Rank rank, int number, Seconds time, OpId op) {
    Lane& lane = lanes_[static_cast<size_t>(rank) * lanes_per_rank_ + number];
    is_exact_ &= time > lane.last_time * rounding || (time * rounding >= lane.last_time && op >= lane.last_op);
    lane.last_time = time;
    lane.last_op = op;
    return lane;
  }

  const Schedule& schedule_;
  const Platform& platform_;
  const Costs& costs_;
  const Conditions& conditions_;
  const int lanes_per_rank_ = lanes_per_rank(schedule_);
  PricedRound round_{schedule_, platform_, costs_};
  RoundLinks links_{platform_};
  std::vector<RankState> ranks_ = std::vector<RankState>(schedule_.call.ranks);
  std::vector<Lane> lanes_ = std::vector<Lane>(ranks_.size() * lanes_per_rank_);
  std::vector<size_t> unanswered_;  ///< places in the round
  bool is_exact_ = true;
  Timeline timeline_;
};

}  // namespace
}  // namespace rounds

std::optional<Timeline> replay_by_rounds(const Schedule& schedule, const Platform& platform, const Costs& costs,
                                         const Conditions& conditions) {
  if (!schedule.is_in_rounds() || schedule.is_program() || !schedule.streams.empty() || conditions.iterations > 1)
    return std::nullopt;
  return rounds::RoundReplay(schedule, platform, costs, conditions).run();
}

}  // namespace collsim

#pragma once

#include "engine/cost_model.hpp"

namespace collsim {

/// What decides an operation's costs, apart from which ranks it joins.
struct OperationKind {
  Count count = -1;
  uint32_t traits = 0;  ///< the first of those that differ only in their labels
  Action action{};
  Buffer source{};
  Buffer target{};
  bool is_on_one_rank = false;

  friend bool operator==(const OperationKind&, const OperationKind&) = default;
};

/// The costs that follow from that alone.
struct Overheads {
  Seconds issue;
  Seconds tail;
  Seconds reception;
  double work = 0;  ///< as the bytes of a flow through the device
  int source_lane = 0;
  int target_lane = 0;
  Handshake handshake{};

  bool waits_for_receiver() const { return handshake == Handshake::synchronous || handshake == Handshake::rendezvous; }
  friend bool operator==(const Overheads&, const Overheads&) = default;
};

/// Asks the cost models only where an operation's kind differs from the last one's.
class OverheadCache {
 public:
  OverheadCache(const Schedule& schedule, const Costs& costs);

  /// Whether operations of one kind between the same ranks cost the same.
  bool kinds_decide() const { return kinds_decide_; }
  OperationKind kind_of(const Operation& op) const {
    return {op.count, unlabelled_[op.traits], op.action, op.source_buffer, op.target_buffer, op.from == op.to};
  }
  const Overheads& of(const ScheduledOp& op) {
    if (kind_of(op) != kind_ || !kinds_decide_) ask(op);
    return overheads_;
  }
  /// Of the last operation that was given to of().
  const OperationKind& kind() const { return kind_; }

 private:
  void ask(const ScheduledOp& op);

  const Schedule& schedule_;
  const Costs& costs_;
  bool kinds_decide_;
  std::vector<uint32_t> unlabelled_;  ///< by traits
  OperationKind kind_;
  Overheads overheads_;
};

/// How many CPUs or thread blocks the schedule uses on a rank.
int lanes_per_rank(const Schedule& schedule);

}  // namespace collsim

#pragma once

#include <vector>

#include "core/units.hpp"

namespace collsim {

/// The life of one operation.
struct OperationTimes {
  Seconds ready;      ///< its sender was free to issue it
  Seconds started;    ///< the sender's overhead was paid
  Seconds flowing;    ///< its latency was paid
  Seconds arrived;    ///< its flow had ended
  Seconds released;   ///< its source was free
  Seconds delivered;  ///< its target was written
};

/// When a rank is in a step. For a step that it is not in, it leaves as soon as it has reached it.
struct StepTimes {
  Seconds reached;  ///< it had entered the program, and left the steps that this one waits for
  Seconds entered;  ///< it had paid for entering its call
  Seconds left;
  int call = no_call;  ///< that it makes there; in a loop, its last

  static constexpr int no_call = -1;
  bool takes_part() const { return call != no_call; }
};

/// The time that ranks spend in a step, added up over those and over all visits.
struct TimeInStep {
  Seconds waiting;   ///< until the last rank of the group has reached it
  Seconds transfer;  ///< from then on

  void add(const TimeInStep& other, double times) {
    waiting += other.waiting * times;
    transfer += other.transfer * times;
  }
};

/// What a replay observed. Times count from the moment at which a punctual rank enters the first call.
struct Timeline {
  std::vector<Seconds> finish;     ///< of the last call, by rank
  Seconds delivery;                ///< when the last data of the last call was written
  std::vector<Bytes> tier_bytes;   ///< the payload of one call, by tier
  std::vector<double> link_bytes;  ///< what one call puts on the wire, by link
  /// Of the first iteration, if they were asked for. In a loop, those of its last repeat.
  std::vector<OperationTimes> operations;
  /// By step and then by rank, the first time round. Only of a program, or with the operations' times.
  std::vector<StepTimes> steps;
  std::vector<TimeInStep> time_in_steps;  ///< by step; only of a program

  const StepTimes& in_step(int step, int rank) const { return steps[step * finish.size() + rank]; }
};

}  // namespace collsim

#pragma once

#include <optional>
#include <vector>

#include "schedule/step_order.hpp"

namespace collsim {

/// Orders a schedule by rounds. A rank's operations of one round are a step: they start together, once its last step is
/// complete. Nothing else ties the ranks, so a rank with no part in a round does not wait for it.
///
/// While steps are short and nothing else orders the schedule, it only notes where each round ends. Otherwise it lists
/// the dependencies.
class Sequencer {
 public:
  /// With more operations than this in a step, the next step waits through one join, not each for each.
  static constexpr size_t short_step = 3;

  explicit Sequencer(Schedule& schedule) : schedule_(schedule), step_lengths_(schedule.call.ranks) {}

  int next_round() { return ++round_; }

  /// Adds an operation to the current step of its ranks. A staged one writes its target only after that rank's
  /// sends of the step have left, and after the staged ones before it, as a sum after an exchange does.
  OpId add(const Operation& operation, bool staged) {
    if (order_ || !fits_rounds(operation)) return add_listed(operation, staged);
    if (last_.round != round_ || last_.is_staged != staged) begin_part(staged);
    ++last_.end;
    return schedule_.add(operation);
  }

  /// For dependencies that rounds cannot express: `gate` opens with the rank's current step ...
  void begin_with_step(Rank rank, Gate gate);
  /// ... and the step is not complete before `event`.
  void end_step_after(Rank rank, Event event) { order().end_step_after(rank, round_, event); }

  /// Call once, after the last operation.
  void finish();

 private:
  bool fits_rounds(const Operation& operation) {
    if (schedule_.operations.size() != last_.end || !stays_short(operation.from)) return false;
    return operation.from == operation.to ? operation.is_local()
                                          : schedule_.is_two_sided(operation) && stays_short(operation.to);
  }

  bool stays_short(Rank rank) {
    const size_t empty = round_ * (short_step + 1);
    step_lengths_[rank] = std::max(step_lengths_[rank], empty) + 1;
    return step_lengths_[rank] <= empty + short_step;
  }

  [[gnu::noinline]] void begin_part(bool staged);
  StepOrder& order();
  [[gnu::noinline]] OpId add_listed(Operation operation, bool staged);
  void join_long_step(Rank rank);

  Schedule& schedule_;
  int round_ = 0;
  std::vector<RoundPart> parts_;
  RoundPart last_;                    ///< which comes after those
  std::vector<size_t> step_lengths_;  ///< by rank, counted on from a multiple of its step's round
  std::optional<StepOrder> order_;    ///< once dependencies are listed
};

}  // namespace collsim

#pragma once

#include <vector>

#include "schedule/schedule.hpp"

namespace collsim {

/// Turns rounds into dependencies. A rank's operations of one round are a step: they start together, once its last
/// step is complete. Nothing else ties the ranks, so a rank with no part in a round does not wait for it.
class Sequencer {
 public:
  explicit Sequencer(Schedule& schedule) : schedule_(schedule), ranks_(schedule.call.ranks) {}

  int next_round() { return ++round_; }

  /// Adds an operation to the current step of its ranks. A staged one writes its target only after that rank's
  /// sends of the step have left, and after the staged ones before it, as a sum after an exchange does.
  OpId add(const Operation& operation, bool staged);

  /// For dependencies that rounds cannot express: `gate` opens with the rank's current step ...
  void begin_with_step(Rank rank, Gate gate);
  /// ... and the step is not complete before `event`.
  void end_step_after(Rank rank, Event event);

  /// Call once, after the last operation.
  void finish();

 private:
  struct Steps {
    int round = 0;
    bool follows_last = false;  ///< whether anything in the current step waits for the last one
    std::vector<Event> last;    ///< what completes the last step
    std::vector<Event> current;
    std::vector<OpId> staged;
  };

  Steps& steps_now(Rank rank);
  void order_staged(Steps& steps);

  Schedule& schedule_;
  std::vector<Steps> ranks_;
  int round_ = 0;
};

}  // namespace collsim

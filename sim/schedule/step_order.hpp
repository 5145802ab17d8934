#pragma once

#include <span>

#include "core/progress.hpp"
#include "schedule/schedule.hpp"

namespace collsim {

/// Lists the dependencies that rounds imply. Sequencer says what rounds, steps and staged operations are.
class StepOrder {
 public:
  StepOrder(const Schedule& schedule, Dependencies& listed)
      : schedule_(schedule), listed_(listed), ranks_(schedule.call.ranks) {}

  /// Rounds must not go back.
  void add(const ScheduledOp& op, int round, bool staged);
  /// The schedule's first operations.
  void add(std::span<const RoundPart> parts);
  void begin_with_step(Rank rank, int round, Gate gate);
  void end_step_after(Rank rank, int round, Event event) { steps_at(rank, round).current.push_back(event); }
  /// What the rank's step of that round waits for.
  std::vector<Event>& before_step(Rank rank, int round) { return steps_at(rank, round).last; }
  void finish();

 private:
  struct Steps {
    int round = 0;
    bool follows_last = false;  ///< whether anything in the current step waits for the last one
    std::vector<Event> last;    ///< what completes the last step
    std::vector<Event> current;
    std::vector<OpId> staged;
  };

  Steps& steps_at(Rank rank, int round);
  void order_staged(Steps& steps);

  const Schedule& schedule_;
  Dependencies& listed_;
  std::vector<Steps> ranks_;
};

Dependencies dependencies_of(const Schedule& schedule, std::span<const RoundPart> parts);

/// Calls `visit(op, is_staged)` for each operation of a schedule that is in rounds, and `end_round()` after each round,
/// until that returns false. Returns whether it never did.
template <class Visit, class EndRound>
bool for_each_round(const Schedule& schedule, const char* activity, Visit visit, EndRound end_round) {
  ProgressCounter progress(activity, static_cast<double>(schedule.operations.size()));
  const std::vector<RoundPart>& parts = schedule.precedence.rounds;
  for (size_t i = 0; i < parts.size(); ++i) {
    const bool is_staged = parts[i].is_staged;
    const Range ids{i > 0 ? parts[i - 1].end : 0, parts[i].end};
    schedule.operations.for_each(ids, [&](const ScheduledOp& op) { visit(op, is_staged); });
    progress.add(ids.size());
    if ((i + 1 == parts.size() || parts[i + 1].round != parts[i].round) && !end_round()) return false;
  }
  return true;
}

}  // namespace collsim

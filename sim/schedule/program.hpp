#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schedule/schedule.hpp"

namespace collsim {

/// Collectives on groups of ranks, computations, and what each waits for.
struct Program {
  /// One group's share of a step. The schedule's rank i is `members[i]`.
  struct Part {
    std::vector<Rank> members;
    Schedule schedule;
  };

  struct Step {
    std::string name;
    std::vector<int> after;   ///< earlier steps
    std::vector<Part> parts;  ///< no rank is in two
    bool computes = false;    ///< its schedules are then empty, and it takes turns with other computations
    Seconds duration;         ///< of the computation, or else of entering the call
  };

  int ranks = 1;
  Bytes element = 4_B;
  std::vector<Step> steps;
};

/// Where a program's steps lie in its one schedule.
struct StepIndex {
  /// A rank's part in a step.
  struct Visit {
    OpId entry = 0;
    OpId exit = 0;
    std::vector<int> after;  ///< the steps that it waits for, of those that the rank is in
  };

  Range operations;
  std::vector<std::optional<Visit>> visits;  ///< by rank
};

struct JoinedProgram {
  Schedule schedule;  ///< with a phase for each step
  std::vector<StepIndex> steps;
};

/// One schedule for all steps, so that those that run at once contend. A rank enters a step when it has left those
/// that the step waits for; in place of one that it is not in, it waits for what that one waits for.
JoinedProgram join_steps(const Program& program);

}  // namespace collsim

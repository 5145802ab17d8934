#pragma once

#include "schedule/schedule.hpp"

namespace collsim {

constexpr int max_repeat = 100'000'000;
/// A replay has an entry for each rank in each step.
constexpr int64_t max_steps_times_ranks = 20'000'000;

/// Joins the schedules of single calls into one program. Each step is a phase, but a loop is one with all of its steps.
class ProgramBuilder {
 public:
  ProgramBuilder(int ranks, Bytes element, Library library);

  /// Both return the step's index. `after` holds earlier steps of the same loop.
  int begin_step(const std::string& name, std::vector<int> after, bool members_only = false);
  int begin_loop(const std::string& name, std::vector<int> after, int64_t repeat);
  void end_loop();

  /// Adds a call to the latest step. Its rank i is `members[i]`. Throws TooLarge.
  void add_call(const Schedule& call, const std::vector<Rank>& members);

  Schedule finish() { return std::move(schedule_); }

 private:
  Schedule schedule_;
  int loop_ = -1;
  int last_round_ = 0;
  int rounds_before_step_ = 0;
  double traffic_ = 0;  ///< bytes or messages, whichever are more
};

/// A call in which each rank computes for that long. A rank's computations take turns, and leave its other work alone.
Schedule computation(int ranks, Seconds duration);

/// Calls `visit(step, call, schedule)` for each call of a program, with the schedule that ProgramBuilder was given.
void for_each_call(const Schedule& program,
                   const std::function<void(const ProgramStep&, const GroupCall&, const Schedule&)>& visit);

/// In one iteration, with every repeat of its loops.
double operations_run(const Program& program);

/// The same program with every loop written out. Throws TooLarge.
Schedule without_loops(const Schedule& program);

}  // namespace collsim

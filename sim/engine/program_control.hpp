#pragma once

#include <memory>

#include "engine/executor.hpp"
#include "engine/steady_state.hpp"

namespace collsim {

/// Takes each rank through a program: which step it may enter next, and when it repeats a loop. The iterations are the
/// outermost loop, and one call is a program of one step. Once a loop is steady, its middle repeats are left out, and
/// their time is added to the clock.
class ProgramControl {
 public:
  /// One repeat of a loop.
  struct Repeat;

  /// A step with calls, in one repeat of the loops around it.
  struct Visit {
    Repeat* repeat = nullptr;
    int step = 0;
  };

  class Listener {
   public:
    virtual ~Listener() = default;
    /// The first rank has reached a step. Returns the number by which both sides then know that visit.
    virtual uint32_t open(Visit visit) = 0;
    /// The rank may make its call there. `is_first` if it has made none in this iteration.
    virtual void reach(uint32_t number, Rank rank, int call, bool is_first) = 0;
  };

  ProgramControl(const Schedule& schedule, const Program& program, const Conditions& conditions, const Engine& engine,
                 Listener& listener, Timeline& timeline);
  ~ProgramControl();

  /// With the repeats that were left out.
  Seconds now() const { return engine_.now() + skipped_; }

  bool takes_part(Rank rank) const { return whole_.calls[rank] != StepTimes::no_call; }
  bool is_first_iteration(Visit visit) const;
  /// How many ranks have not finished.
  int unfinished() const { return unfinished_; }

  void arrive(Rank rank);
  /// How long from now the rank will have entered the program, and its call.
  void note_entry(Visit visit, Rank rank, Seconds program, Seconds call);
  /// Data has reached the rank. A backlog on a link can grow for long before it delays any rank's leaving.
  void note_data(Visit visit, Rank rank);
  /// Returns whether it was the last rank there.
  bool leave(Visit visit, Rank rank);

 private:
  struct Loop;

  // What is the same in each visit to a step or a loop.
  struct Layout {
    std::vector<int> calls;  ///< by rank
    int members = 0;
    int place = 0;             ///< among the steps of its loop
    std::vector<int> waiters;  ///< the steps that wait for it
    std::vector<int> body;     ///< of a loop
    size_t bytes = 0;          ///< of the state that a repeat of a loop may take
  };

  bool skips(int step, Rank rank) const;
  void begin_repeat(Loop& loop, int64_t index, Rank rank);
  void reach(Repeat& repeat, int step, Rank rank);
  void pass(Repeat& repeat, int step, Rank rank);
  void end_repeat(Repeat& repeat, Rank rank);
  void close_oldest(Loop& loop);
  void advance(Rank rank);
  void note_time_in_step(Visit visit, Rank rank, bool is_last);
  void add_time_in_steps(const Repeat& repeat, double times);
  /// Returns how many repeats it has cut.
  int64_t cut_if_steady(Loop& loop, size_t under_way);
  void require_backlog_fits(const Loop& loop) const;
  void note(const Repeat& repeat, int step, Rank rank, Seconds StepTimes::*moment, Seconds later = {});

  const Schedule& schedule_;
  const Program& program_;
  const Conditions& conditions_;
  const Engine& engine_;
  Listener& listener_;
  Timeline& timeline_;
  std::vector<Layout> steps_;
  Layout whole_;
  std::unique_ptr<Loop> iterations_;
  std::vector<Visit> reached_;    ///< by the rank that is being moved on; a queue, since such chains can be long
  std::vector<bool> has_called_;  ///< by rank, in its present iteration
  int absent_ = 0;                ///< ranks that have not arrived
  int unfinished_ = 0;
  Seconds skipped_;
};

}  // namespace collsim

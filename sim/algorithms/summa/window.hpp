#pragma once

#include <vector>

#include "schedule/schedule.hpp"

namespace collsim::summa {

/// One rank's pipeline. Its steps start in order, each once the products of the step `depth` before it are done.
/// Only steps in which the rank multiplies count, and no barrier ties it to other ranks.
class Window {
 public:
  Window(Rank rank, int depth) : rank_(rank), depth_(depth) {}

  void add_product(OpId op) { current_.push_back(op); }
  void end_step();

  /// Holds an operation's send until the current step starts.
  void hold_until_start(Schedule& schedule, OpId op) { hold(schedule, op, std::ssize(products_)); }
  /// Holds it until the current step's tiles may be fetched, which runs `depth + 1` steps ahead.
  void hold_until_fetch(Schedule& schedule, OpId op) { hold(schedule, op, std::ssize(products_) - depth_ - 1); }

 private:
  void hold(Schedule& schedule, OpId op, int64_t step);

  Rank rank_;
  int depth_;
  std::vector<OpId> current_;
  std::vector<std::vector<OpId>> products_;  ///< by step
  std::vector<OpId> starts_;                 ///< by step, less `depth`: the first steps start at once
};

}  // namespace collsim::summa

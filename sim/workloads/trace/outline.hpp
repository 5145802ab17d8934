#pragma once

#include <vector>

#include "workloads/trace/job.hpp"

namespace collsim::trace {

/// A rank's own share of a step.
struct LocalWork {
  Rank rank = 0;
  Seconds duration;
  Flops flops;
  Unit unit = Unit::none;
};

struct OutlineStep {
  enum class Kind {
    lag,         ///< its ranks wait after one earlier step; it holds up no other rank
    node,        ///< its ranks each do a node that is no call
    rendezvous,  ///< the members of each of its calls wait for each other, before those calls
    call,
  };

  Kind kind = Kind::node;
  std::vector<int> after;
  std::vector<LocalWork> work;
  std::vector<int> calls;  ///< into Job::calls
};

/// A job's graphs as the steps of one program, which is the same on every platform. Ranks share a step wherever they do
/// the same kind of thing, so the steps grow with the length of a trace and hardly with its ranks.
struct Outline {
  std::vector<OutlineStep> steps;
  std::vector<std::vector<int>> step_of_node;  ///< by trace
  std::vector<int> step_of_call;
};

/// Throws InputError if the ranks wait for each other in a cycle, or the steps are too many.
Outline outline_of(const Job& job);

}  // namespace collsim::trace

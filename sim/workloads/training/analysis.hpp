#pragma once

#include "workloads/training/step_graph.hpp"

namespace collsim::training {

/// A step that has been replayed.
struct ReplayedStep {
  const std::vector<StageCall>& calls;
  const CallTimes& call_times;
  const StepGraph& graph;
  std::vector<TaskTimes> times;

  Seconds end() const;
  /// Of the whole step, on that stage.
  TimeSplit split_of(int stage) const;
  std::vector<StageActivity> activities() const;
  /// Gives the result its traffic, an entry of `steps` for each distinct call, and the DCN's slack and stall.
  void add_calls(Result& result, const Platform& platform) const;
};

}  // namespace collsim::training

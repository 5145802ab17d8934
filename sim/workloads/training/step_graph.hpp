#pragma once

#include <deque>

#include "workloads/training/pricing.hpp"
#include "workloads/training/tasks.hpp"

namespace collsim::training {

/// The tasks of one step.
struct StepGraph : TaskGraph {
  struct PassTasks {
    Pass pass;
    TaskId begin = no_task;
    TaskId end = no_task;
  };
  struct Stage {
    std::vector<PassTasks> passes;
    std::vector<TaskId> computations;  ///< in their order; the last is a join, with which the stage ends
    TaskId update = no_task;
  };

  std::vector<Stage> stages;
  std::vector<int64_t> call_counts;  ///< by call, how often it is made
  std::deque<TimeSplit> splits;      ///< to which tasks point
};

/// Throws TooLarge.
StepGraph step_graph(const ParallelLayout& layout, const std::vector<StagePlan>& plans,
                     const std::vector<StageCall>& calls, const CallTimes& times, const Platform& platform);

}  // namespace collsim::training

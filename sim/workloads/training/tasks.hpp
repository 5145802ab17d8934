#pragma once

#include <span>

#include "workloads/training/call_times.hpp"

namespace collsim::training {

using TaskId = int32_t;
constexpr TaskId no_task = -1;

/// Something that all GPUs of a stage do together.
struct Task {
  enum class Kind : uint8_t {
    join,     ///< only waits
    compute,  ///< takes longer while calls run beside it
    host,     ///< the host launches kernels
    call,
  };

  Kind kind = Kind::join;
  int stage = 0;
  Seconds time;  ///< if it ran alone
  CallId call = 0;
  const TimeSplit* inside = nullptr;  ///< of a computation that stands for a whole pass, with its collectives
};

/// A step's tasks, and what each waits for.
struct TaskGraph {
  std::vector<Task> tasks;
  std::vector<std::pair<TaskId, TaskId>> edges;  ///< the second waits for the first

  /// `after` may hold no_task. Throws TooLarge.
  TaskId add(const Task& task, std::initializer_list<TaskId> after = {});
  void order(TaskId first, TaskId second) {
    if (first != no_task && second != no_task) edges.emplace_back(first, second);
  }
};

/// For each task, those that wait for it.
class Successors {
 public:
  explicit Successors(const TaskGraph& graph);
  std::span<const TaskId> of(TaskId task) const { return {&all_[starts_[task]], &all_[starts_[task + 1]]}; }

 private:
  std::vector<uint32_t> starts_;
  std::vector<TaskId> all_;
};

struct TaskTimes {
  Seconds begin;
  Seconds end;
  TaskId cause = no_task;  ///< the last to end of those that it waited for
  int32_t place = 0;       ///< in the order of ending
};

/// Runs the graph on an engine. A call is a flow through each class of links that it loads, and meanwhile its stage's
/// computing loses that share of its speed. Throws CheckError on a deadlock.
std::vector<TaskTimes> replay_tasks(const TaskGraph& graph, int stages, const CallTimes& calls, double overlap_loss,
                                    EngineKind engine);

}  // namespace collsim::training

#include "workloads/training/tasks.hpp"

#include <fmt/core.h>

#include <numeric>

#include "core/child.hpp"
#include "engine/fast/fast_engine.hpp"
#include "engine/simgrid/simgrid_engine.hpp"
#include "schedule/limits.hpp"

namespace collsim::training {
namespace {

constexpr size_t max_tasks = 10'000'000;
// So that computing gets only what the calls leave of a processor.
constexpr double call_weight = 1000;

// The stages' processors are the engine's first resources, and the classes of links follow.
class TaskRunner : Engine::Listener {
 public:
  TaskRunner(const TaskGraph& graph, int stages, const CallTimes& calls, double overlap_slowdown, Engine& engine)
      : graph_(graph), stages_(stages), calls_(calls), processor_share_(1 - 1 / overlap_slowdown), engine_(engine) {
    for (const auto& edge : graph.edges) ++missing_[edge.second];
  }

  std::vector<TaskTimes> run() {
    for (TaskId task = 0; task < std::ssize(missing_); ++task)
      if (missing_[task] == 0) ready_.push_back(task);
    start_ready();
    engine_.run(*this);
    if (finished_ < std::ssize(times_)) throw CheckError("deadlock: the stages of the pipeline wait for each other");
    return std::move(times_);
  }

 private:
  void ended(Engine::Token token) override {
    const auto task = static_cast<TaskId>(token);
    if (--missing_[task] > 0) return;
    finish(task);
    start_ready();
  }

  void finish(TaskId task) {
    times_[task].end = engine_.now();
    times_[task].place = finished_++;
    for (const TaskId next : successors_.of(task)) {
      if (--missing_[next] > 0) continue;
      times_[next].cause = task;
      ready_.push_back(next);
    }
  }

  void start_ready() {
    // NOLINTNEXTLINE(modernize-loop-convert): the queue grows
    for (size_t next = 0; next < ready_.size(); ++next) start(ready_[next]);
    ready_.clear();
  }

  // Once a task has started, `missing_` counts its flows and delays.
  void start(TaskId id) {
    const Task& task = graph_.tasks[id];
    times_[id].begin = engine_.now();
    if (task.time == Seconds()) return finish(id);
    if (task.kind == Task::Kind::compute && processor_share_ > 0) occupy(id, task.stage, 1, 1);
    if (task.kind == Task::Kind::call) {
      const CallTimes::Entry& call = calls_.calls[task.call];
      // A call that is made to take longer moves no more bytes.
      for (const CallTimes::Load& load : call.loads)
        occupy(id, stages_ + load.link_class, load.utilisation * std::min(1.0, call.time / task.time), 1);
      if (processor_share_ > 0) occupy(id, task.stage, processor_share_, call_weight);
    }
    if (missing_[id] > 0) return;
    missing_[id] = 1;
    engine_.after(task.time, id);
  }

  void occupy(TaskId id, ResourceId resource, double share, double weight) {
    const Rate rate = Platform::full_speed * share;
    ++missing_[id];
    engine_.start({{&resource, 1}, rate.value() * graph_.tasks[id].time.value(), rate, weight}, id);
  }

  const TaskGraph& graph_;
  int stages_;
  const CallTimes& calls_;
  double processor_share_;
  Engine& engine_;
  const Successors successors_{graph_};
  std::vector<int> missing_ = std::vector<int>(graph_.tasks.size());
  std::vector<TaskTimes> times_ = std::vector<TaskTimes>(graph_.tasks.size());
  std::vector<TaskId> ready_;
  int32_t finished_ = 0;
};

}  // namespace

TaskId TaskGraph::add(const Task& task, std::initializer_list<TaskId> after) {
  if (tasks.size() == max_tasks)
    throw TooLarge(fmt::format("a step may have at most {} computations and calls, over its stages", max_tasks), false);
  const auto id = static_cast<TaskId>(tasks.size());
  tasks.push_back(task);
  for (const TaskId earlier : after) order(earlier, id);
  return id;
}

// Counted two places ahead, so that filling the groups leaves each start where it belongs.
Successors::Successors(const TaskGraph& graph) : starts_(graph.tasks.size() + 2), all_(graph.edges.size() + 1) {
  for (const auto& edge : graph.edges) ++starts_[edge.first + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const auto& [first, second] : graph.edges) all_[starts_[first + 1]++] = second;
}

std::vector<TaskTimes> replay_tasks(const TaskGraph& graph, int stages, const CallTimes& calls, double overlap_slowdown,
                                    EngineKind engine) {
  const std::vector capacities(stages + calls.link_classes, Platform::full_speed);
  const auto run_on = [&](Engine& made) { return TaskRunner(graph, stages, calls, overlap_slowdown, made).run(); };
  if (engine != EngineKind::simgrid) return run_on(*make_fast_engine(capacities));
  // Both ends of the pipe are this program, so memory can cross it as it is.
  Child child([&] {
    const std::vector<TaskTimes> times = run_on(*make_simgrid_engine(capacities));
    return std::string(reinterpret_cast<const char*>(times.data()), times.size() * sizeof(TaskTimes));
  });
  std::vector<TaskTimes> times(graph.tasks.size());
  child.result().copy(reinterpret_cast<char*>(times.data()), times.size() * sizeof(TaskTimes));
  return times;
}

}  // namespace collsim::training

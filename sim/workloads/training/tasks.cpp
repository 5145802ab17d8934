#include "workloads/training/tasks.hpp"

#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "core/child.hpp"
#include "engine/fast/fast_engine.hpp"
#include "engine/simgrid/simgrid_engine.hpp"
#include "schedule/limits.hpp"

namespace collsim::training {
namespace {

constexpr size_t max_tasks = 10'000'000;

class TaskRunner : Engine::Listener {
 public:
  TaskRunner(const TaskGraph& graph, int stages, const CallTimes& calls, double overlap_loss, Engine& engine)
      : graph_(graph), calls_(calls), overlap_loss_(overlap_loss), engine_(engine), processors_(stages) {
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
  // A stage's computing, whose pace changes whenever the first call starts beside it or the last one ends.
  struct Processor {
    TaskId task = no_task;
    Seconds left;  ///< at full speed, and at the moment `since`
    Seconds since;
    double speed = 1;
    int calls = 0;
    uint32_t timer = 0;  ///< the number of the one that still holds; they cannot be taken back
  };

  void ended(Engine::Token token) override {
    const auto id = static_cast<TaskId>(token >> 32);
    const Task& task = graph_.tasks[id];
    Processor& processor = processors_[task.stage];
    if (task.kind == Task::Kind::compute ? static_cast<uint32_t>(token) != processor.timer : --missing_[id] > 0) return;
    if (task.kind == Task::Kind::compute) processor.task = no_task;
    if (task.kind == Task::Kind::call) count_calls(processor, -1);
    finish(id);
    start_ready();
  }

  static Engine::Token token_of(TaskId task, uint32_t timer = 0) { return static_cast<uint64_t>(task) << 32 | timer; }

  void count_calls(Processor& processor, int more) {
    processor.calls += more;
    const double speed = processor.calls > 0 ? 1 - overlap_loss_ : 1;
    const double before = std::exchange(processor.speed, speed);
    if (processor.task != no_task && speed != before)
      set_timer(processor, std::max(Seconds(), processor.left - (engine_.now() - processor.since) * before));
  }

  void set_timer(Processor& processor, Seconds left) {
    processor.left = left;
    processor.since = engine_.now();
    ++processor.timer;
    if (processor.speed > 0) engine_.after(left / processor.speed, token_of(processor.task, processor.timer));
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
    Processor& processor = processors_[task.stage];
    if (task.kind == Task::Kind::compute) {
      processor.task = id;
      return set_timer(processor, task.time);
    }
    if (task.kind == Task::Kind::call) {
      count_calls(processor, 1);
      start_flows(id, calls_.calls[task.call]);
    }
    if (missing_[id] > 0) return;
    missing_[id] = 1;
    engine_.after(task.time, token_of(id));
  }

  // A call that is made to take longer moves no more bytes.
  void start_flows(TaskId id, const CallTimes::Entry& call) {
    const Seconds time = graph_.tasks[id].time;
    for (const CallTimes::Load& load : call.loads) {
      const auto links = static_cast<ResourceId>(load.link_class);
      const Rate rate = Platform::full_speed * load.utilisation * std::min(1.0, call.time / time);
      ++missing_[id];
      engine_.start({{&links, 1}, rate.value() * time.value(), rate}, token_of(id));
    }
  }

  const TaskGraph& graph_;
  const CallTimes& calls_;
  double overlap_loss_;
  Engine& engine_;
  std::vector<Processor> processors_;  ///< by stage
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

std::vector<TaskTimes> replay_tasks(const TaskGraph& graph, int stages, const CallTimes& calls, double overlap_loss,
                                    EngineKind engine) {
  const std::vector capacities(calls.link_classes, Platform::full_speed);
  const auto run_on = [&](Engine& made) { return TaskRunner(graph, stages, calls, overlap_loss, made).run(); };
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

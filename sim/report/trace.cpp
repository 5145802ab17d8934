#include "report/trace.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "core/json.hpp"
#include "libraries/library.hpp"
#include "report/training.hpp"
#include "run/activity.hpp"
#include "schedule/limits.hpp"
#include "schedule/program.hpp"

namespace collsim {
namespace {

constexpr size_t most_activities = 1'000'000;

// Viewers keep whole nanoseconds, so overlaps are judged in those.
int64_t nanoseconds(Seconds time) { return std::llround(time.value() * 1e9); }

std::string stamp(int64_t time) { return fmt::format("{}.{:03}", time / 1000, time % 1000); }

struct Place {
  int process = 0;
  int thread = 0;
  int64_t time = 0;
};

class TraceEvents {
 public:
  explicit TraceEvents(int processes) : threads_(processes) {}

  void name_process(int process, const std::string& name) {
    event('M', "process_name", {process}, fmt::format(R"("args":{{"name":"{}"}})", name));
    event('M', "process_sort_index", {process}, fmt::format(R"("args":{{"sort_index":{}}})", process));
  }

  /// Later slices get threads of their own.
  void close_threads() {
    for (auto& threads : threads_)
      for (const auto& thread : std::exchange(threads, {})) threads.emplace(INT64_MAX, thread.second);
  }

  std::string text() const { return R"({"displayTimeUnit":"ns","traceEvents":[)" + events_ + "\n]}\n"; }

  // Slices on one thread must not overlap, so a rank has as many threads as it does things at once.
  Place slice(int process, const std::string& name, int64_t begin, int64_t end, const std::string& facts) {
    std::set<std::pair<int64_t, int>>& threads = threads_[process];
    Place place{process, static_cast<int>(threads.size()), begin};
    if (auto free = threads.upper_bound({begin, place.thread}); free != threads.begin())
      place.thread = threads.extract(--free).value().second;
    threads.emplace(end, place.thread);
    event('X', name, place, fmt::format(R"("dur":{},"args":{{{}}})", stamp(end - begin), facts));
    return place;
  }

  // Viewers take 0 for the idle task, and expect no two processes to share a thread's number.
  void event(char kind, const std::string& name, Place place, const std::string& rest) {
    const auto processes = std::ssize(threads_);
    events_ += events_.empty() ? "\n" : ",\n";
    events_ += fmt::format(R"({{"ph":"{}","name":"{}","pid":{},"tid":{},"ts":{},{}}})", kind, name, place.process + 1,
                           place.thread * processes + place.process + 1, stamp(place.time), rest);
  }

 private:
  std::vector<std::set<std::pair<int64_t, int>>> threads_;  ///< by process: when each is free again, and its number
  std::string events_;
};

class Trace : public TraceEvents {
 public:
  explicit Trace(const Schedule& schedule) : TraceEvents(schedule.call.ranks + 1), schedule_(schedule) {
    for (const Phase& phase : schedule.phases) phases_.push_back(json_text(phase.name));
    for (int process = 0; process <= schedule.call.ranks; ++process)
      name_process(process, process == 0 ? "critical path" : fmt::format("rank {}", process - 1));
  }

  void add(const PathSegment& segment) {
    slice(0, name_of(segment.term), nanoseconds(segment.begin), nanoseconds(segment.end),
          fmt::format(R"("rank":{})", segment.rank));
  }

  void add(const Activity& activity) {
    const Operation& op = schedule_.operations[activity.op];
    const std::string facts =
        fmt::format(R"("bytes":{},"phase":{})", schedule_.payload(op).value(), phases_[schedule_.traits_of(op).phase]);
    const int64_t begin = nanoseconds(activity.begin);
    const int64_t end = std::max(begin + 1, nanoseconds(activity.end));
    if (activity.peer == activity.rank) {
      slice(activity.rank + 1, activity.term == Term::transfer ? "through the switch" : name_of(activity.term), begin,
            end, facts);
      return;
    }
    // An arrow joins two slices, so an arrival is one too.
    const std::string id = fmt::format(R"("cat":"message","id":{})", activity.op);
    event('s', "message", slice(activity.rank + 1, fmt::format("to {}", activity.peer), begin, end, facts), id);
    event('f', "message", slice(activity.peer + 1, fmt::format("from {}", activity.rank), end, end + 1, facts),
          id + R"(,"bp":"e")");
  }

 private:
  const Schedule& schedule_;
  std::vector<std::string> phases_;  ///< their names, quoted
};

void require_trace_fits(size_t count, const Work& work) {
  constexpr double bytes_per_activity = 800;
  with_remedy(work.remedy + "; or take --report, which aggregates, in place of --trace", [&] {
    if (count > most_activities)
      throw TooLarge(fmt::format("a trace of {} messages and tasks is more than a viewer can open (the limit is {})",
                                 count, most_activities),
                     false);
    require_memory(bytes_per_activity * static_cast<double>(count));
  });
}

}  // namespace

void require_traceable(const Request& point) {
  if (is_training(point)) return;
  require_short_loops(point, "--trace");
  // Operations that only wait are not drawn, but they are never most of a schedule.
  const ScheduleUseScope scope({.most_operations = 3 * most_activities, .limited_for = "--trace"});
  const Prepared prepared = prepare(point);
  Work work = *prepared.work;
  if (std::ranges::any_of(work.schedule.program.steps, &ProgramStep::repeat)) {
    work.remedy = "use a smaller repeat";
    work.schedule = with_remedy(work.remedy, [&] { return without_loops(work.schedule); });
  }
  const Costs costs = costs_of(work.schedule, *prepared.platform);
  size_t count = 0;
  for (const ScheduledOp& op : work.schedule.operations)
    if (op.action != Action::wait && op.action != Action::circulate)
      count += (op.is_local() ? 0 : 1) + (costs.of(op).work(op) > Seconds() ? 1 : 0);
  require_trace_fits(count, work);
}

// A stage is a process, with a thread for its passes and more for its calls.
std::string chrome_trace(const TrainingFigures& step) {
  require_trace_fits(step.activities.size(), {.remedy = "use fewer microbatches"});
  TraceEvents events(static_cast<int>(step.stages.size()));
  for (int stage = 0; stage < std::ssize(step.stages); ++stage)
    events.name_process(stage, fmt::format("stage {}", stage));
  for (const bool are_calls : {false, true}) {
    for (const StageActivity& activity : step.activities)
      if (are_calls == (activity.kind >= StageActivity::Kind::pipeline))
        events.slice(activity.stage, activity.name, nanoseconds(activity.begin), nanoseconds(activity.end),
                     fmt::format(R"("kind":"{}")", name_of(activity.kind)));
    events.close_threads();
  }
  return events.text();
}

std::string chrome_trace(const TracedRun& traced) {
  const std::vector<Activity> all = activities(traced);
  require_trace_fits(all.size(), *traced.run->work);
  Trace trace(traced.schedule);
  for (const PathSegment& segment : traced.path) trace.add(segment);
  for (const Activity& activity : all) trace.add(activity);
  return trace.text();
}

}  // namespace collsim

#pragma once

#include "algorithms/plan.hpp"
#include "engine/timeline.hpp"
#include "platform/platform.hpp"
#include "workloads/file_cache.hpp"
#include "workloads/result.hpp"

namespace collsim {

/// Work that is too large for one schedule, and so is proved and replayed in parts.
class CompositeWork {
 public:
  /// Each includes those before it.
  enum class Figures { time, usual, detail, timeline };

  virtual ~CompositeWork() = default;
  /// Both throw CheckError. The platform may differ in its costs from the one that the work was built on.
  virtual void prove() const = 0;
  virtual void replay(const Request& request, const Platform& platform, Figures wanted, Result& result) const = 0;
};

/// What a request has to run.
struct Work {
  Schedule schedule;
  std::optional<Plan> plan;  ///< if one algorithm made the schedule
  std::string source;        ///< the file that it came from, if any, for errors to begin with
  /// What to tell the user if it is too large.
  std::string remedy = "use a schedule with fewer operations";
  std::shared_ptr<const CompositeWork> composite;  ///< if it is set, the schedule is empty
};

/// A kind of thing that a scenario can ask to run. It owns some of the scenario's keys, and turns them into a schedule.
/// The check, the replay and the figures are then the same for all kinds.
class Workload {
 public:
  virtual ~Workload() = default;

  /// The key that asks for it.
  virtual const char* key() const = 0;
  virtual bool is_asked_for(const Request& request) const { return request.written.find(key()) != nullptr; }
  /// Whether the request's `algorithm` makes its one call.
  virtual bool takes_algorithm() const { return false; }

  /// Its own keys, which it is then read from.
  virtual void declare(Keys& keys) = 0;
  /// Fills in what it implies, such as the ranks. Throws InputError where the request contradicts it.
  virtual void complete(Request& request, FileCache& files) = 0;

  /// Notes in the result what it settles on the way. Throws InputError, NotApplicable or CheckError.
  virtual Work build(const Request& request, const Platform& platform, Result& result) const = 0;
  /// For a time other than the replay's length, and the figures that go with it.
  virtual void measure(Result& /*result*/, const Timeline& /*timeline*/) const {}
  /// Whether the steps of its program mean something to the user.
  virtual bool lists_steps() const { return true; }
  /// For figures of its own, once the result has its time.
  virtual void add_figures(Result& /*result*/, const Schedule& /*schedule*/, const Platform& /*platform*/) const {}
};

std::unique_ptr<Workload> new_program_workload();
std::unique_ptr<Workload> new_trace_workload();
std::unique_ptr<Workload> new_file_workload();
std::unique_ptr<Workload> new_summa_workload();
std::unique_ptr<Workload> new_training_workload();

/// The workload of a request that has none of those.
const Workload& collective_workload();

inline const Workload& workload_of(const Request& request) {
  return request.workload ? *request.workload : collective_workload();
}

/// Every key of a scenario, to look up; not to read with.
const Keys& scenario_keys();

/// Reads a scenario without sweeps, but for `algorithm`, which callers look up in ways of their own. Throws InputError.
Request read_request(const Value& written, FileCache& files);

}  // namespace collsim

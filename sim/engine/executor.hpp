#pragma once

#include "engine/engine.hpp"
#include "engine/timeline.hpp"
#include "libraries/library.hpp"
#include "platform/platform.hpp"
#include "schedule/schedule.hpp"

namespace collsim {

/// How a schedule is run.
struct Conditions {
  Library library = Library::mpich;
  int iterations = 1;             ///< each rank enters the next call as soon as it has left the last
  std::vector<Seconds> arrivals;  ///< at the first call, by rank; empty if all are punctual
  bool time_operations = false;
  bool may_extrapolate = true;  ///< once the calls are steady, on every rank
};

/// Turns a schedule's operations into an engine's delays and flows, and runs them. Throws CheckError on a deadlock.
Timeline execute(const Schedule& schedule, const Platform& platform, const Conditions& conditions, Engine& engine);

}  // namespace collsim

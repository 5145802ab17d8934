#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/resources.hpp"

namespace collsim {

/// Numbered tasks to run side by side. `work` runs in a worker process, and the others in the caller's.
struct Tasks {
  std::vector<size_t> numbers;
  std::function<std::string(size_t task)> work;
  std::function<void(size_t task, const std::string& answer)> finished;
  /// The work threw, or its process died. `throw;` passes that error on.
  std::function<void(size_t task, const std::string& cause)> failed;
  /// Called several times a second.
  std::function<void()> tick = [] {};
  std::function<Bytes()> free_memory = available_memory;
};

/// Runs the tasks in up to `jobs` processes, each of which takes one task after another. When most of the memory that
/// was free at first is gone, the newest task is stopped and tried again after another has finished.
void run_in_workers(const Tasks& tasks, int jobs);

}  // namespace collsim

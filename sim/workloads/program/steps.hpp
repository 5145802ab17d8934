#pragma once

#include "algorithms/algorithm.hpp"
#include "workloads/request.hpp"

namespace collsim {

/// One of a scenario's `steps`, with its names looked up.
struct StepSpec {
  std::string name;
  std::vector<int> after;  ///< earlier steps
  Value group = Value::scalar("all");
  std::optional<Seconds> compute;
  std::optional<double> flops;
  Scenario call;                         ///< the keys that describe its collective
  const Algorithm* algorithm = nullptr;  ///< null for a computation
  Settings settings;
};

struct Steps {
  std::vector<StepSpec> specs;
  Library library = Library::mpich;  ///< runs them all
};

/// The keys of one step.
std::vector<Field> step_fields();

/// A step that gives no size or no algorithm takes the scenario's. Throws InputError.
Steps read_steps(const Scenario& scenario);

}  // namespace collsim

#pragma once

#include "libraries/benchmark.hpp"

namespace collsim {

/// One start of a benchmark.
struct BenchmarkRun {
  std::string name;  ///< of its logs
  JobShape job;
  std::vector<std::string> hosts;  ///< empty if the launcher chooses
  std::vector<std::string> arguments;
  std::string keys;  ///< that describe it in the manifest, beside its job and its hosts
  Variables variables;
  std::string rules_variable;  ///< takes the path of the rule file
};

/// All that a script of `measure` does.
struct BenchmarkJob {
  Library library = default_library;
  std::shared_ptr<const BenchmarkSetup> setup;
  std::vector<std::vector<BenchmarkRun>> rounds;  ///< the runs of a round start together
  int repeats = 1;
  std::string platform;            ///< as YAML; empty if there is none
  std::string rules;               ///< the absolute path of a rule file, if any
  std::vector<std::string> hosts;  ///< of a health check
  std::vector<std::string> warnings;

  size_t runs() const;
};

/// The job as a Bash script, under a heading that quotes `command`.
std::string script_of(const BenchmarkJob& job, const std::string& command);

}  // namespace collsim

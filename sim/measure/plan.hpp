#pragma once

#include "measure/job.hpp"

namespace collsim {

struct MeasureOptions {
  std::optional<int> repeats;  ///< by default 5, and 1 for a health check
  std::string rules;           ///< a rule file: times the library with and without it, in place of the candidates
  std::string pairs;           ///< a host list: checks the health of those hosts, in place of the candidates
  int rounds = 4;              ///< of that check
  ExportOptions library;       ///< its release, and our plugin for it
};

/// Takes the arguments of `collsim measure`: a scenario, and any KEY=VALUE. Throws InputError.
BenchmarkJob plan_job(const std::vector<std::string>& arguments, const MeasureOptions& options = {});

}  // namespace collsim

#pragma once

#include "tuning/problem.hpp"

namespace collsim {

/// Problems that get the same thresholds.
struct ProblemGroup {
  std::vector<size_t> members;
  std::vector<std::vector<size_t>> shared;  ///< by member: the places of the candidates that all have, in one order
};

/// A group for each problem, or with `keys`, one for all that differ only in those swept keys. Throws InputError.
std::vector<ProblemGroup> group_problems(const std::vector<TuningProblem>& problems,
                                         const std::vector<std::string>& keys, bool are_measured);

/// The one table of `--across`, from those of the group's members.
TuningTable table_across(const ProblemGroup& group, const std::vector<TuningTable>& tables);

}  // namespace collsim

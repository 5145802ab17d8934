#pragma once

#include "tuning/problem.hpp"
#include "tuning/tune.hpp"

namespace collsim {

/// Throws InputError if the rules could not tell two of the problems apart.
void require_distinct_calls(const RuleFormat& format, const std::vector<TuningProblem>& problems);

/// The rules of the problems' tables, under a heading that names their `source`, the platform or the logs, and any
/// `command`. Throws InputError.
RuleFile export_rules(const RuleFormat& format, const std::vector<TuningProblem>& problems, const Tuning& tuning,
                      const std::string& source, const std::string& command);

}  // namespace collsim

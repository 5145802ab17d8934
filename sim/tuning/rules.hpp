#pragma once

#include "tuning/across.hpp"
#include "tuning/tune.hpp"

namespace collsim {

/// Throws InputError if the rules could not tell problems of two groups apart.
void require_distinct_calls(const RuleFormat& format, const std::vector<TuningProblem>& problems,
                            const std::vector<ProblemGroup>& groups);

/// The rules of a group also cover the rank counts between its jobs', so it loses the candidates that are not safe
/// there. Gives the warnings. Throws InputError if no candidate is left.
std::vector<std::string> limit_to_jobs_between(const RuleFormat& format, const std::vector<TuningProblem>& problems,
                                               ProblemGroup& group);

/// The rules of the problems' tables, under a heading that names their `source`, the platform or the logs. Throws
/// InputError.
RuleFile export_rules(const RuleFormat& format, const std::vector<TuningProblem>& problems,
                      const std::vector<ProblemGroup>& groups, const Tuning& tuning, const std::string& source,
                      const TuneOptions& options);

}  // namespace collsim

#pragma once

#include "libraries/rules.hpp"
#include "sweep/requests.hpp"
#include "tuning/table.hpp"

namespace collsim {

/// Throws InputError if the job does not fit its platform.
JobShape job_shape(const Request& point);

/// The candidates for one collective on one job, over a range of sizes. It gives one table of thresholds.
struct TuningProblem {
  std::vector<Request> candidates;
  Request selector;  ///< the same call, left to the library, which may have no selector for the collective
  Swept swept;       ///< without what tells the candidates apart
  JobShape job;
  Bytes smallest;
  Bytes largest;
  bool tries_all = false;  ///< the candidates are the library's, and not a list of the user's
  /// Set if the table is for a rule file. The default is then kept above this size, and wherever it is faster.
  std::optional<Bytes> largest_rule;
  std::vector<Request> asked;  ///< the candidates before a rule format changed them
  std::vector<std::string> warnings;
  bool has_fixed_roles = false;  ///< the format chose the candidates, and each stands for its like on other jobs

  /// With its labels and its curves' names, but no ranges or times.
  TuningTable empty_table() const;
  /// Adds the winner's name, and the settings that it was given.
  TunedRange with_winner(const RangeFigures& figures) const;
};

/// A request on a job of that shape, as the libraries' hooks take it.
Candidate candidate_of(const Request& point, JobShape shape);
std::vector<Candidate> candidates_of(const std::vector<Request>& points, JobShape shape);

/// The library whose own algorithm the point names, or else the one that makes the call.
const LibraryModule& owner_of(const Request& point);

/// Whether that parameter of an algorithm is fixed by the caller, and so is nothing to tune.
bool is_caller_parameter(const std::string& parameter);

/// The point's settings, without those.
Settings tuned_settings(const Request& point);

/// As a scenario's `algorithm`.
std::string algorithm_as_yaml(const std::string& name, const Settings& settings);

/// The sizes of the point's calls are the multiples of this.
Bytes grain_of(const Request& point, int ranks);

/// The point with each combination of the trial values of the parameters that it leaves open.
std::vector<Request> variants_of(const Request& point, JobShape job, bool tries_all);

/// The least and the most `size` of a scenario, on which its cases must agree. Throws InputError.
std::pair<Bytes, Bytes> size_range(const std::vector<SweepCase>& cases);

/// The same call, left to the library.
Request selector_for(Request point);

/// Reads a scenario whose `size` is the range to cover, and whose `algorithm` or `schedule` names the candidates. With
/// `format`, they are limited to what its rules can safely name. Throws InputError.
std::vector<TuningProblem> read_tuning_problems(const ScenarioSource& source, const RuleFormat* format);

}  // namespace collsim

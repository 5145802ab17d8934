#pragma once

#include <map>
#include <set>

#include "workloads/request.hpp"

namespace collsim {

/// One timed row of a log.
struct Measurement {
  Location where;
  Bytes size;     ///< as the log gives it
  Seconds time;   ///< of one call
  Request point;  ///< the run that reproduces it, timed as its benchmark times; its job has nodes and ranks

  int run = 0;                       ///< which of its log's tables it is in
  std::set<std::string> conditions;  ///< what else may tell it from that log's other rows, such as "root 3"
  /// What the log says that the library went on to choose, if anything. `point` has only what was asked for.
  const Algorithm* selected = nullptr;
  Settings settings;
  std::vector<std::string> hosts;            ///< in the order of their ranks; empty if they are not known
  std::map<std::string, std::string> cells;  ///< of a table of training steps, by their titles

  bool is_training_step() const { return !cells.empty(); }
  /// Whether its table says that it is only an upper bound, which a fit must not follow.
  bool is_unreliable() const;

  /// The point, with those choices in place of the model's.
  Request as_run() const;
  /// Whether it passes an `only`: a map from keys to a value, a list of values, or {from, to}. Throws InputError.
  bool matches(const Value& only) const;
};

/// The warnings, and one more for each reason to leave rows out.
std::vector<std::string> with_left_out(std::vector<std::string> warnings, const std::map<std::string, int>& left_out);

/// What some logs hold.
struct Measurements {
  std::vector<Measurement> rows;
  std::map<std::string, int> left_out;  ///< how many rows, for each reason
  std::vector<std::string> warnings;    ///< what was assumed or overruled
  std::string suggested_platform;       ///< a built-in one with the GPU that the logs name; empty if none is known
  bool names_platform = true;           ///< or else some points run on the default one
  std::set<std::string> simulated;      ///< the files that hold collsim's own results
  /// The rows that ran under a rule file, by its path. They are not among `rows`, since the model knows no rules.
  std::map<std::string, std::vector<Measurement>> under_rules;
  std::set<std::string> single_rank;        ///< the files with a run on one rank
  std::set<std::string> wrong_results;      ///< those in which the benchmark found any
  std::vector<std::string> expected_hosts;  ///< as the manifests list them

  std::vector<std::string> all_warnings() const { return with_left_out(warnings, left_out); }
};

/// Reads the arguments of `compare` and `calibrate`: logs, manifests and KEY=VALUE. Throws InputError, also if no row
/// is left.
Measurements read_measurements(const std::vector<std::string>& arguments);
/// The same, but it may give no row.
Measurements read_measurements_or_none(const std::vector<std::string>& arguments);

}  // namespace collsim

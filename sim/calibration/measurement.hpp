#pragma once

#include <map>
#include <set>

#include "sweep/requests.hpp"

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

  /// The point, with those choices in place of the model's.
  Request as_run() const;
};

/// What some logs hold.
struct Evidence {
  std::vector<Measurement> rows;
  std::map<std::string, int> left_out;  ///< how many rows, for each reason
  std::vector<std::string> warnings;    ///< what was assumed or overruled
  bool names_platform = true;           ///< or else some points run on the default one
  std::set<std::string> simulated;      ///< the files that hold collsim's own results

  /// The warnings, and one more for each reason to leave rows out.
  std::vector<std::string> remarks() const;
};

/// Reads the arguments of `compare` and `calibrate`: logs, manifests and KEY=VALUE. Throws InputError, also if no row
/// is left.
Evidence read_evidence(const std::vector<std::string>& arguments);

}  // namespace collsim

#pragma once

#include <string>

#include "analysis/json.hpp"
#include "tuning/contest.hpp"

namespace collsim {

/// Use this algorithm from one size to another, both included.
struct Rule {
  Bytes from;
  Bytes to;
  std::string algorithm;
  Settings settings;
  bool keeps_default = false;  ///< the gain is too small to override the library
};

/// The rules for one collective on one shape of communicator, ascending and without gaps.
struct RuleSet {
  Collective collective = Collective::allreduce;
  int nodes = 0;
  int ranks = 0;
  std::vector<Rule> rules;
};

/// A file for a library, and the lines that make the library load it.
struct RuleFile {
  std::string text;
  std::string how_to_load;
};

struct ExportOptions {
  std::string path;            ///< where the file will be
  std::string mpich_defaults;  ///< MPICH's library or its selection JSON; if empty, the library is looked for
};

/// Whether the library has that algorithm, and its rules can name it with those settings.
bool can_export(Library library, const Point& candidate);

/// Each range's winner, at both of its ends.
std::vector<Point> winning_points(const std::vector<Contest>& contests, const Json& tables);

/// `tables` are those that tune() made of `contests`. Throws InputError.
RuleFile export_rules(Library library, const std::vector<Contest>& contests, const Json& tables,
                      const ExportOptions& options);

}  // namespace collsim

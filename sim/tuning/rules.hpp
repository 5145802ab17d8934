#pragma once

#include "core/json.hpp"
#include "tuning/rule_format.hpp"

namespace collsim {

/// Where the rules came from.
struct Provenance {
  std::string source;                 ///< the platform or the logs, in words
  std::string command;                ///< that tuned them
  std::vector<std::string> warnings;  ///< that the tuning gave
};

/// A file for a library, and what its user must be told.
struct RuleFile {
  std::string text;
  std::string releases;
  std::vector<std::string> warnings;  ///< beyond those of the provenance
  std::string load_line;
};

/// Each range's winner, at both of its ends.
std::vector<Request> winning_points(const std::vector<Contest>& contests, const Json& tables);

/// Throws InputError if the rules could not tell two of the contests apart.
void require_distinct_calls(const RuleFormat& format, const std::vector<Contest>& contests);

/// `tables` are those that tune() made of `contests`. Throws InputError.
RuleFile export_rules(const RuleFormat& format, const std::vector<Contest>& contests, const Json& tables,
                      const Provenance& provenance);

}  // namespace collsim

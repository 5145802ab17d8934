#pragma once

#include "libraries/logs/log.hpp"

namespace collsim {

/// A log to read, and what the user says about it.
struct LogSource {
  std::string path;
  Location named_at;
  Value fallbacks = Value::map();  ///< scenario keys for what the log does not say
  Value overrides = Value::map();  ///< and those that beat it
  std::vector<Value> filters;      ///< each `only` that applies
  std::vector<std::string> hosts;  ///< on which it ran, if the user says
  std::vector<std::string>
      expected_hosts;  ///< on which its manifest's job was to run; only a manifest's first log has them
  std::string rules;   ///< the rule file that it ran under, if any
};

/// The logs among the arguments and in their manifests, in order. Throws InputError.
std::vector<LogSource> read_sources(const std::vector<std::string>& arguments);

/// Tells logs from a scenario: whether an argument is a manifest, a benchmark's JSON, or a file that is neither
/// YAML nor JSON.
bool names_logs(const std::vector<std::string>& arguments);

/// The scenario that reproduces a row: what its log says, between the user's overrides and fallbacks.
/// Throws InputError, which asks for what none of them tells.
Value keys_of_row(const logs::Row& row, const LogSource& source);

}  // namespace collsim

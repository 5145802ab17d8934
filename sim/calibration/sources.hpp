#pragma once

#include "core/value.hpp"

namespace collsim {

/// A log to read, and what the user says about it.
struct LogSource {
  std::string path;
  Location named_at;
  Value fallbacks = Value::map();  ///< scenario keys for what the log does not say
  Value overrides = Value::map();  ///< and those that beat it
  std::vector<Value> picks;        ///< each `only` that applies
};

/// The logs among the arguments and in their manifests, in order. Throws InputError.
std::vector<LogSource> read_sources(const std::vector<std::string>& arguments);

/// Tells logs from a scenario: whether an argument is a manifest, the JSON of nccl-tests, or a file that is neither
/// YAML nor JSON.
bool names_logs(const std::vector<std::string>& arguments);

}  // namespace collsim

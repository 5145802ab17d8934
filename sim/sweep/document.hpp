#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/value.hpp"
#include "core/yaml.hpp"
#include "workloads/request.hpp"

namespace collsim {

/// A scenario that may still hold lists and ranges. `platform` and `algorithm` are always maps in it.
struct SweepCase {
  Value keys;
  Swept swept;

  /// Records the value of a dotted path; for a map, of each key in it.
  void note(const std::string& path, const Value& value);
};

/// A scenario's file or built-in name, and the KEY=VALUE arguments that change it.
struct ScenarioSource {
  std::optional<std::string> name;
  std::vector<std::string> assignments;

  /// Tells the two apart. Throws InputError if there are two names.
  static ScenarioSource from_arguments(const std::vector<std::string>& arguments);
};

/// Nests dotted keys, and spells `platform: X` as `platform.base: X` and `algorithm: X` as `algorithm.name: X`.
Value in_long_form(Value map);

/// Whether the argument is KEY=VALUE, and not the path of a file.
bool is_assignment(const std::string& argument);

/// Reads the scenario and applies the assignments: one sweep_case for each of its `cases`. Throws InputError.
std::vector<SweepCase> read_cases(const ScenarioSource& source);

}  // namespace collsim

#pragma once

#include "libraries/logs/launchers.hpp"

namespace collsim::logs {

/// A family of benchmark programs, and the readers of what they write.
struct Suite {
  const char* name;
  /// Whether a file name, without its folder, is that of one of its programs.
  bool (*has_program)(std::string_view name);
  /// Adds the rows of its tables, and passes over all other lines.
  void (*read_tables)(const std::vector<Line>& lines, Log& log);
  /// If it can also write JSON: whether a text is that or the start of it, and a reader that throws InputError.
  bool (*is_json)(std::string_view text) = nullptr;
  void (*read_json)(std::string_view text, const std::string& file, Log& log) = nullptr;
};

/// What one library puts in a log: its benchmarks' output, and its variables.
struct Dialect {
  std::vector<const Suite*> suites;
  Words variable_prefixes;  ///< of those that it reads, with those of the layers below it
  Facts default_values;     ///< of variables that logs often spell out
  Facts abbreviations;      ///< of variables' names, as headings have them
  /// Optional: a warning about the whole log, once its rows are read; empty if there is none.
  std::string (*review)(const std::vector<Line>& lines, const Log& log) = nullptr;
};

/// Every library's, and all of their suites, in the order of `modules()`.
const std::vector<const Dialect*>& dialects();
const std::vector<const Suite*>& suites();

/// The suite whose JSON the text is; null if there is none.
const Suite* suite_of_json(std::string_view text);

inline constexpr const char* wrong_results = "the benchmark found wrong results; its times are used all the same";
inline constexpr const char* garbled_row = "the row is cut short or garbled";
inline constexpr const char* bandwidth_test = "a bandwidth test keeps many messages in flight, which is not modelled";

std::string unmodelled(std::string_view test);

/// A row of one of the benchmarks that is named `benchmark` in a scenario, for the table that starts at `title`.
Row row_of_run(const Line& title, const Launch& launch, const std::string& benchmark);

}  // namespace collsim::logs

#pragma once

#include "libraries/rules.hpp"
#include "sweep/runner.hpp"
#include "tuning/table.hpp"

namespace collsim {

struct TuneOptions {
  double tolerance = 0.02;   ///< a smaller gain is not worth a threshold
  double uncertainty = 0.1;  ///< by how much latency and bandwidth may each be off
  int jobs = available_cores();

  std::optional<Library> export_to;  ///< tunes only what this library's rules can safely name, and writes those
  ExportOptions export_options;      ///< its tolerance is replaced by the one above
  std::string command;               ///< for the rule file's heading to quote

  /// Called between reading the input and the long work, with the warnings so far.
  std::function<void(const std::vector<std::string>& warnings)> on_start;
  /// As in SweepOptions, while the choices among measured algorithms are simulated.
  std::function<void(size_t done, size_t total)> progress;

  bool bold = false;                ///< writes rules also for gains that are within the uncertainty
  std::vector<std::string> across;  ///< swept keys, all of whose values get one table
};

/// A file for a library, and what its user must be told.
struct RuleFile {
  std::string text;
  std::string releases;               ///< which may load it
  std::vector<std::string> warnings;  ///< about loading it
  std::string load_line;
};

struct Tuning {
  std::vector<TuningTable> tables;
  std::vector<std::string> warnings;
  std::optional<RuleFile> rules;  ///< with `export_to`
};

/// Finds the sizes at which the best algorithm changes. Takes the arguments of `collsim tune`: a scenario or logs, and
/// any KEY=VALUE. Throws InputError if they are unusable, and CheckError if a winner's schedule is wrong.
Tuning tune(const std::vector<std::string>& arguments, const TuneOptions& options = {});

}  // namespace collsim

#pragma once

#include <map>

#include "libraries/rules.hpp"

// What `measure` and a library tell each other.
namespace collsim {

/// Of the environment, by name.
using Variables = std::map<std::string, std::string>;

/// From one size to another, each `factor` times the last.
struct SizeSteps {
  Bytes from;
  Bytes to;
  int factor = 2;
};

/// How a job loads a rule file.
struct RuleLoading {
  Variables variables;
  std::string path_variable;  ///< takes the file's path; empty if the library never reads the file
};

/// How to run one library's benchmarks.
class BenchmarkSetup {
 public:
  virtual ~BenchmarkSetup() = default;

  /// The largest size to time, unless the user names one.
  virtual Bytes usual_largest_size() const = 0;
  virtual bool uses_gpus() const { return true; }

  /// What makes the library run the candidate; nothing if it cannot be made to.
  virtual std::optional<Variables> forcing(const Candidate& candidate) const = 0;
  /// `rules` is the text of a file that `tune` wrote. Throws InputError.
  virtual RuleLoading loading(const std::string& rules, JobShape job) const = 0;

  /// The arguments of the script's `find_benchmark` for the candidate's call. Throws InputError if nothing times it.
  virtual std::vector<std::string> arguments(const Candidate& candidate, const std::string& dtype,
                                             SizeSteps sizes) const = 0;
  /// A manifest's `only`, if the benchmark also times other calls.
  virtual std::string row_filter(const Candidate& /*candidate*/) const { return ""; }
  /// Bash that defines `find_benchmark`. By default its first argument is a program on PATH.
  virtual std::string script() const;
};

/// The text of a file that the build embeds, without any `#!` line.
std::string embedded_source(std::string_view path);

}  // namespace collsim

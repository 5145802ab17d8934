#pragma once

#include "libraries/logs/suite.hpp"

namespace collsim::logs {

/// How a benchmark was started, as far as its log shows.
struct Invocation {
  Launch launch;
  Arguments arguments;  ///< the benchmark's own
  Facts variables;      ///< of the environment; an MCA parameter is OMPI_MCA_name

  /// The last value of an option, however it is written: `-R 2`, `-R2`, `--local_register=2`. Empty if it has none.
  std::optional<std::string> option(std::string_view short_form, std::string_view long_form = "") const;
};

/// Follows the commands and variables that a log shows, for the runs of one benchmark suite.
/// An export, a heading or a line of `env` holds until the next; a variable on a command line, for that run.
class Shell {
 public:
  explicit Shell(const Suite& suite) : suite_(&suite) {}

  struct Seen {
    bool launches = false;               ///< the line starts one of the suite's programs through a launcher
    bool runs = false;                   ///< it starts one in any way
    std::vector<std::string> variables;  ///< those of any library that it sets or unsets
  };
  Seen read(const Line& line);

  /// For the run that prints now.
  Invocation current();
  /// What was for that run alone no longer holds.
  void end_run();

 private:
  const Suite* suite_;
  Facts exported_;
  Facts pending_;  // for the next run alone, from lines before or after its command
  Invocation command_;
  bool has_run_ = false;
};

/// Removes the variable, since the caller applies it. Empty if it is not set.
std::string take(Facts& variables, const std::string& name);

/// Notes, as ignored by the row, those of the variables that could change the time of a run of that library.
void ignore_variables(const Facts& variables, const Dialect& dialect, Row& row);

}  // namespace collsim::logs

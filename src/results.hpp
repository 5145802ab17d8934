#pragma once

#include "command.hpp"
#include "report/formats.hpp"
#include "sweep/requests.hpp"
#include "sweep/runner.hpp"

namespace collsim::cli {

/// Where results go, and in what form.
struct Destination {
  std::string format;
  std::string path;
  bool over_seeds = false;

  Argument format_argument();
  Argument path_argument();
  Argument seeds_argument();
  /// Without --format, the file's extension decides. Throws InputError if that promises another format.
  Format chosen_format() const;
  /// Throws that error before the work.
  void vet_format() const { chosen_format(); }
};

/// simulate_all(), with a progress bar.
std::vector<Result> run_with_progress(const std::vector<Request>& points, const RunOptions& options,
                                      SweepOptions sweep);

/// Writes the results of a whole scenario. A single point that did not finish is an error instead.
Exit deliver(const std::vector<Result>& results, const Destination& destination);

/// Each of the results' warnings, once.
void pass_on_warnings(const std::vector<Result>& results);

/// Passes on the results' warnings, and says so if points have failed.
Exit status_of(const std::vector<Result>& results);
/// Says so if any of the points have failed.
Exit report_failures(size_t failed, size_t points);

/// Prints a list of warnings as it grows.
class WarningPrinter {
 public:
  void print_new(const std::vector<std::string>& warnings) {
    while (printed_ < warnings.size()) warn(warnings[printed_++]);
  }

 private:
  size_t printed_ = 0;
};

}  // namespace collsim::cli

#pragma once

#include "command.hpp"
#include "core/json.hpp"
#include "report/formats.hpp"
#include "sweep/requests.hpp"
#include "sweep/runner.hpp"

namespace collsim::cli {

/// Where results go, and in what form.
struct Destination {
  std::string format;
  std::string path;

  Argument format_argument();
  Argument path_argument();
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
/// The same for the points of a comparison.
Exit status_of(const Json& points);

}  // namespace collsim::cli

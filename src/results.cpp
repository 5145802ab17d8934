#include "results.hpp"

#include <fmt/core.h>

#include "core/files.hpp"
#include "extensions.hpp"
#include "progress.hpp"
#include "report/cases.hpp"
#include "report/seed_summary.hpp"

namespace collsim::cli {

Argument Destination::format_argument() {
  return {"--format", &format, "By default a table, or what the output's extension names", all_names<Format>()};
}

Argument Destination::path_argument() { return {"-o,--output", &path, "Write the results to this file"}; }

Argument Destination::seeds_argument() {
  return {"--over-seeds", &over_seeds, "Summarise a sweep over `seed` as a mean and a spread"};
}

Format Destination::chosen_format() const {
  Format chosen = Format::table;
  for (const Format candidate : all_values<Format>())
    if (format.empty() ? has_extension(path, "." + name_of(candidate)) : format == name_of(candidate))
      chosen = candidate;
  if (format.empty() && chosen == Format::table)
    require_extension(path, {".txt", ".csv", ".json"});
  else
    require_extension(path, {chosen == Format::table ? ".txt" : "." + name_of(chosen)});
  return chosen;
}

std::vector<Result> run_with_progress(const std::vector<Request>& points, const RunOptions& options,
                                      SweepOptions sweep) {
  ProgressBar bar;
  sweep.progress = bar.listener();
  const ProgressScope scope(points.size() == 1 ? bar.point_listener() : nullptr);
  return simulate_all(points, options, sweep);
}

Exit deliver(const std::vector<Result>& results, const Destination& destination) {
  if (results.size() == 1 && !results[0].is_done()) {
    complain(results[0].cause);
    return results[0].status == Status::wrong ? Exit::wrong : Exit::unusable;
  }
  const Format format = destination.chosen_format();
  emit(destination.over_seeds ? render(summarize_seeds(results), format) : render(results, format), destination.path);
  return status_of(results);
}

void pass_on_warnings(const std::vector<Result>& results) {
  for (const std::string& warning : warnings_of(results)) warn(warning);
}

Exit status_of(const std::vector<Result>& results) {
  pass_on_warnings(results);
  const auto failed = std::ranges::count_if(
      results, [](const Result& result) { return !result.is_done() && result.status != Status::skipped; });
  return report_failures(failed, results.size());
}

Exit report_failures(size_t failed, size_t points) {
  if (failed == 0) return Exit::done;
  complain(fmt::format("{} of {} points failed; their rows say why", failed, points));
  return Exit::some_failed;
}

}  // namespace collsim::cli

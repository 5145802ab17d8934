#include "report/fit_summary.hpp"

#include <fmt/core.h>

#include "libraries/library.hpp"
#include "report/text_table.hpp"

namespace collsim {
namespace {

// Each benchmark from its smallest size to one at which only bandwidth counts.
std::string benchmark_command(const Suggestion& job) {
  const size_t kind = job.collective == Collective::allreduce ? 0 : job.collective == Collective::allgather ? 1 : 2;
  const std::string launch = fmt::format("srun -N {} --ntasks-per-node {}", job.nodes, job.ranks_per_node);
  if (job.library == Library::nccl)
    return fmt::format("{} {}_perf -b 8 -e 4G -f 2", launch, std::array{"all_reduce", "all_gather", "alltoall"}[kind]);
  if (job.library == Library::nvshmem)
    return fmt::format("{} {}_latency", launch, std::array{"reduction", "fcollect", "alltoall"}[kind]);
  return fmt::format("{} osu_{} -m 4:{}", launch, name_of(job.collective), kind == 0 ? 64 << 20 : 1 << 20);
}

}  // namespace

std::string fit_summary(const Fit& fit, const std::string& path) {
  std::vector<Column> columns{{"parameter"}, {"base", {}, true}, {"fitted", {}, true}};
  for (const FittedValue& value : fit.values)
    add_row(columns, {value.key, value.before.empty() ? "-" : value.before, value.text});
  std::string text =
      fit.values.empty() ? "The logs give no reason to change a value of the base.\n" : text_table(columns);
  const auto say = [&](const std::string& paragraph) { text += "\n" + wrapped(paragraph, 0); };
  if (!fit.choices.items.empty()) {
    say("At some sizes the library was faster than its published choice can be. These explain the logs:");
    for (const Value& choice : fit.choices.items) text += "  " + to_string(choice) + "\n";
  }
  if (!fit.held_back.empty())
    say("Kept at the base's value, since the logs are too little evidence for what a change would do to other runs: " +
        join(fit.held_back, ", ") + ".");
  if (fit.record.error)
    say(fmt::format(
        "The cross-validated median error is {:.1f} %: each of the {} rows was predicted by a fit without it.",
        100 * *fit.record.error, fit.ratios_after.size()));
  else
    say("One row is too few to estimate the fit's error.");
  text += fmt::format("To test it on other runs: collsim compare LOG... 'platform={}'\n", path);
  if (fit.suggestions.empty()) return text;
  say("To narrow the ranges most, measure this next, and calibrate again with all the logs:");
  for (const Suggestion& job : fit.suggestions) text += "  " + benchmark_command(job) + "\n";
  return text;
}

}  // namespace collsim

#include "measure/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/files.hpp"
#include "platform/hostlist.hpp"

namespace collsim {
namespace {

std::string slurm_options(const BenchmarkJob& job) {
  int nodes = 1;
  int per_node = 1;
  for (const std::vector<BenchmarkRun>& round : job.rounds)
    for (const BenchmarkRun& run : round) {
      nodes = std::max(nodes, run.job.nodes);
      per_node = std::max(per_node, static_cast<int>(ceil_div(run.job.ranks, run.job.nodes)));
    }
  std::string text = fmt::format("#SBATCH --nodes={}\n#SBATCH --ntasks-per-node={}\n#SBATCH --exclusive\n",
                                 std::max<size_t>(nodes, job.hosts.size()), per_node);
  if (job.setup->uses_gpus()) text += fmt::format("#SBATCH --gpus-per-node={}\n", per_node);
  if (!job.hosts.empty()) text += fmt::format("#SBATCH --nodelist={}\n", fold_hostlist(job.hosts));
  return text;
}

// What a run shares with the one before is not stated again.
std::string lines_of_runs(const BenchmarkJob& job) {
  std::string text;
  std::string stated;
  for (const std::vector<BenchmarkRun>& round : job.rounds) {
    for (const BenchmarkRun& run : round) {
      std::string setting = fmt::format("  nodes={} ranks={}\n  find_benchmark", run.job.nodes, run.job.ranks);
      for (const std::string& argument : run.arguments) setting += " " + shell_word(argument);
      if (setting != stated) text += setting + "\n";
      stated = setting;
      text += fmt::format("  {}run {} {}", run.hosts.empty() ? "" : "hosts=" + shell_word(join(run.hosts, ",")) + " ",
                          shell_word(run.name), shell_word(run.keys));
      for (const auto& [name, value] : run.variables) text += " \\\n    " + name + "=" + shell_word(value);
      if (!run.rules_variable.empty()) text += " \\\n    " + run.rules_variable + "=\"$dir/rules\"";
      text += round.size() > 1 ? " &\n" : "\n";
    }
    if (round.size() > 1) text += "  wait\n";
  }
  return text;
}

// The user's own environment must not force the runs that leave the choice to the library.
std::string line_to_unset(const BenchmarkJob& job) {
  std::set<std::string> names;
  for (const std::vector<BenchmarkRun>& round : job.rounds)
    for (const BenchmarkRun& run : round) {
      for (const auto& variable : run.variables) names.insert(variable.first);
      if (!run.rules_variable.empty()) names.insert(run.rules_variable);
    }
  return names.empty() ? "" : "unset " + join({names.begin(), names.end()}, " \\\n  ") + "\n";
}

// Its first line tells this job from others, so that a folder never mixes the logs of two.
std::string manifest_head(const BenchmarkJob& job, const std::string& runs) {
  std::string text = fmt::format("# The logs of job {:016x} of collsim measure\nformat: 1\nlibrary: {}\n",
                                 digest(name_of(job.library) + runs + (job.rules.empty() ? "" : read_file(job.rules))),
                                 name_of(job.library));
  if (!job.platform.empty()) text += "platform: " + job.platform + "\n";
  if (!job.hosts.empty()) text += "expected_hosts: \"" + fold_hostlist(job.hosts) + "\"\n";
  return text + "logs:";
}

// One word of the shell, over as many lines as the text has.
std::string shell_lines(const std::string& text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace

size_t BenchmarkJob::runs() const {
  size_t count = 0;
  for (const std::vector<BenchmarkRun>& round : rounds) count += round.size();
  return count * repeats;
}

std::string script_of(const BenchmarkJob& job, const std::string& command) {
  const std::string runs = lines_of_runs(job);
  return fmt::format(R"(#!/usr/bin/env bash
# Written by: {command}
#
# `bash THIS-FILE DIR`, or `sbatch THIS-FILE DIR`, leaves the logs in DIR, and their manifest in DIR/logs.yaml.
# Started again, it makes only the runs that are missing. It reads these variables:
#   LAUNCHER      srun within a Slurm job, and otherwise mpirun
#   LAUNCH_FLAGS  more flags for the launcher
#   TIME_LIMIT    in seconds, for one run; 900
{slurm}
library={library}
repeats={repeats}
rules={rules}
hosts=''
manifest_head={head}
{unset}
all_runs() {{
{runs}}}

# The rest is the same for every job of this library.

{runner}
{benchmark}
main "$@"
)",
                     fmt::arg("command", command), fmt::arg("slurm", slurm_options(job)),
                     fmt::arg("library", name_of(job.library)), fmt::arg("repeats", job.repeats),
                     fmt::arg("rules", shell_word(job.rules)), fmt::arg("head", shell_lines(manifest_head(job, runs))),
                     fmt::arg("unset", line_to_unset(job)), fmt::arg("runs", runs),
                     fmt::arg("runner", embedded_source("sim/measure/job.sh")),
                     fmt::arg("benchmark", job.setup->script()));
}

}  // namespace collsim

#include <fmt/core.h>

#include <cstdio>
#include <memory>

#include "command.hpp"
#include "core/text.hpp"
#include "library_options.hpp"
#include "measure/plan.hpp"

namespace collsim::cli {
namespace {

struct MeasureArguments {
  std::vector<std::string> scenario;
  std::string path;
  std::string rules;
  std::string pairs;
  std::string release;
  int repeats = 0;
  int rounds = 0;
};

std::string measure_command_of(const MeasureArguments& arguments) {
  std::string command = "collsim measure";
  for (const std::string& word : arguments.scenario) command += " " + shell_word(word);
  const auto number = [](int value) { return value > 0 ? std::to_string(value) : ""; };
  for (const auto& [option, value] : {std::pair("--rules", arguments.rules),
                                      {"--pairs", arguments.pairs},
                                      {"--release", arguments.release},
                                      {"--repeats", number(arguments.repeats)},
                                      {"--rounds", number(arguments.rounds)}})
    if (!value.empty()) command += fmt::format(" {} {}", option, shell_word(value));
  return command;
}

Exit write_job(const MeasureArguments& arguments) {
  if (arguments.rounds > 0 && arguments.pairs.empty()) throw InputError("--rounds goes only with --pairs");
  MeasureOptions options{
      .rules = arguments.rules, .pairs = arguments.pairs, .library = library_options(arguments.release)};
  if (arguments.repeats > 0) options.repeats = arguments.repeats;
  if (arguments.rounds > 0) options.rounds = arguments.rounds;
  const BenchmarkJob job = plan_job(arguments.scenario, options);
  vet_outputs({arguments.path});
  protect_other_kinds(arguments.path, {".sh", ".sbatch", ".slurm", ".bash"});
  emit(script_of(job, measure_command_of(arguments)), arguments.path);
  for (const std::string& warning : job.warnings) warn(warning);
  const std::string script = arguments.path.empty() ? "FILE" : shell_word(arguments.path);
  std::fputs(fmt::format("The job makes {0} of {1}. Start it with `bash {2} DIR` or `sbatch {2} DIR`.\n",
                         counted(job.runs(), "run"), name_of(job.library), script)
                 .c_str(),
             stderr);
  return Exit::done;
}

}  // namespace

Command measure_command() {
  const auto arguments = std::make_shared<MeasureArguments>();
  return {"measure",
          "Write a job script that times a library on your cluster",
          "  collsim measure library=openmpi collective=allreduce nodes=4 ranks=16 -o job.sh\n"
          "  collsim measure platform=dgx-h100 library=nccl collective=allreduce 'nodes=[1, 2]' -o job.sh\n"
          "  collsim measure platform=dgx-h100 library=nccl --pairs 'gpu[01-64]' -o check.sh",
          {scenario_argument(arguments->scenario),
           {"-o,--output", &arguments->path, "Write the script to this file"},
           {"--rules", &arguments->rules, "Time the library with and without this rule file"},
           {"--pairs", &arguments->pairs, "Check the health of the hosts in this list, in pairs"},
           {"--rounds", &arguments->rounds, "The rounds of a health check, each with other partners; 4 by default"},
           {"--repeats", &arguments->repeats, "How often each run is repeated; 5 by default, and 1 with --pairs"},
           {"--release", &arguments->release, "MPICH's release, such as 4.2; by default that of the one on PATH"}},
          [arguments] { return write_job(*arguments); }};
}

}  // namespace collsim::cli

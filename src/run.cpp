#include <filesystem>
#include <memory>

#include "core/files.hpp"
#include "extensions.hpp"
#include "output_lock.hpp"
#include "report/page.hpp"
#include "report/seed_summary.hpp"
#include "report/trace.hpp"
#include "report/training.hpp"
#include "results.hpp"
#include "schedule/limits.hpp"
#include "sweep/journal.hpp"

namespace collsim::cli {
namespace {

namespace fs = std::filesystem;

struct RunArguments {
  std::vector<std::string> scenario;
  Destination destination;
  bool detail = false;
  bool no_check = false;
  int jobs = available_cores();
  bool resume = false;
  std::string shard;
  std::string report;
  std::string trace;
};

bool is_file(const std::string& path) { return !path.empty() && !is_special_file(path); }

void validate(const RunArguments& arguments) {
  const Destination& destination = arguments.destination;
  if (arguments.resume && !is_file(destination.path)) throw InputError("--resume needs -o FILE, as the first run had");
  if (arguments.shard == "auto" && !is_file(destination.path))
    throw InputError("--shard auto needs -o FILE, after which each shard names its own output");
  if (!arguments.shard.empty() && !(arguments.report + arguments.trace).empty())
    throw InputError("--report and --trace need the whole sweep, and so cannot go with --shard");
  if (destination.over_seeds && !arguments.shard.empty())
    throw InputError("--over-seeds needs the whole sweep; give it to `collsim merge`");
}

// An input that would be lost is the graver mistake, so it is named first.
void check_formats(const RunArguments& arguments) {
  const Destination& destination = arguments.destination;
  for (const std::string& path : {destination.path, arguments.trace}) protect_inputs(path);
  require_extension(arguments.trace, {".json"});
  if (arguments.shard.empty()) return destination.vet_format();
  if (has_extension(destination.path, ".csv") || (!destination.format.empty() && destination.format != "json"))
    throw InputError("a shard's output is JSON; `collsim merge` writes the other formats");
  require_extension(destination.path, {".json"});
}

Journal open_journal(const std::string& path, const std::string& output, const SweepPart& part, bool resume) {
  vet_outputs({path});
  if (std::error_code error; resume && fs::exists(output, error) && !fs::exists(path, error))
    throw InputError({output},
                     "cannot resume: this file has no journal, so its run has finished or was not this scenario's; "
                     "leave out --resume to start again");
  return {path, part, resume};
}

// A scenario's only point has nothing to draw unless it finished.
void draw(const std::vector<Request>& points, const std::vector<Result>& results, const RunArguments& arguments) {
  if (points.size() == 1 && !results[0].is_done()) return;
  if (!arguments.report.empty())
    emit(with_remedy("leave out --report",
                     [&] { return run_report(points, results, arguments.destination.over_seeds); }),
         arguments.report);
  if (!arguments.trace.empty())
    emit(with_remedy("leave out --trace",
                     [&] {
                       return is_training(points[0]) ? chrome_trace(traced_training(points[0]))
                                                     : chrome_trace(TracedRun(points[0]));
                     }),
         arguments.trace);
}

Exit run(const RunArguments& arguments) {
  validate(arguments);
  const Shard shard = arguments.shard.empty()     ? Shard()
                      : arguments.shard == "auto" ? shard_from_environment()
                                                  : parse_shard(arguments.shard);
  const std::string& named = arguments.destination.path;
  const std::string output = arguments.shard == "auto" ? shard_path(named, shard) : named;
  const std::vector<Request> points = requests_in(ScenarioSource::from_arguments(arguments.scenario));
  if (arguments.destination.over_seeds) require_swept_seed(points[0].swept);
  check_formats(arguments);
  vet_with_report({output, arguments.trace}, arguments.report);
  protect_other_kinds(arguments.trace, {".json"});
  if (!arguments.trace.empty() && points.size() > 1)
    throw InputError("--trace shows one point, and this scenario has " + std::to_string(points.size()) +
                     "; give each swept key one value, as KEY=VALUE");
  if (!arguments.trace.empty()) require_traceable(points[0]);

  const RunOptions options{
      .check = !arguments.no_check, .detail = arguments.detail, .report = !arguments.report.empty()};
  const SweepPart part = describe_sweep(points, options, shard);
  const std::string journal_path = output + ".journal";
  std::optional<Journal> journal;
  if (is_file(output) && (points.size() > 1 || arguments.resume))
    journal = open_journal(journal_path, output, part, arguments.resume);
  if (journal)
    say_if_interrupted("interrupted: the finished points are in " + journal_path +
                       "; to go on, repeat the command with --resume");
  else if (points.size() > 1)
    say_if_interrupted("interrupted: with -o FILE a sweep keeps its finished points, and --resume goes on from them");
  const std::vector<Result> results =
      run_with_progress(points, options, {arguments.jobs, shard, journal ? &*journal : nullptr});

  if (!arguments.shard.empty()) emit(shard_text(part, results), output);
  const Exit exit = arguments.shard.empty() ? deliver(results, arguments.destination) : status_of(results);
  if (arguments.shard.empty()) draw(points, results, arguments);
  say_if_interrupted("");
  if (journal) journal->mark_delivered();
  // The journal stays where --resume may follow: after failures, and for a script that always gives it.
  if (std::error_code ignored; journal && exit == Exit::done && !arguments.resume) fs::remove(journal_path, ignored);
  return exit;
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  return {
      "run",
      "Simulate a scenario",
      "  collsim run rabenseifner-imbalance\n"
      "  collsim run platform=dgx-h100 nodes=4 collective=allreduce algorithm=all size=1MiB\n"
      "  collsim run nccl-allreduce 'size={from: 8B, to: 1GiB, factor: 8}' -o times.csv --resume",
      {scenario_argument(arguments->scenario),
       arguments->destination.format_argument(),
       arguments->destination.path_argument(),
       arguments->destination.seeds_argument(),
       {"--detail", &arguments->detail, "Add figures by phase, by rank and by pair"},
       {"--report", &arguments->report, "Also write charts and a player to this HTML file"},
       {"--trace", &arguments->trace, "Also write one point's timeline to this JSON file, for Perfetto"},
       {"--no-check", &arguments->no_check, "Do not prove the schedules correct"},
       jobs_argument(arguments->jobs, "Points to run"),
       {"--resume", &arguments->resume, "Compute only what an interrupted run with this output has left"},
       {"--shard", &arguments->shard, "Run part I/N of the sweep, or with auto the part that Slurm or MPI implies"}},
      [arguments] { return run(*arguments); }};
}

}  // namespace collsim::cli

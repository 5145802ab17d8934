#include <cstdio>
#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "core/text.hpp"
#include "libraries/logs/lines.hpp"
#include "library_options.hpp"
#include "progress.hpp"
#include "report/page.hpp"
#include "report/tuning.hpp"
#include "results.hpp"
#include "tuning/tune.hpp"

namespace collsim::cli {
namespace {

namespace fs = std::filesystem;

struct TuneArguments {
  std::vector<std::string> scenario;
  Destination destination;
  std::string tolerance = "2%";
  std::string uncertainty = "10%";
  std::string library;
  std::string release;
  std::string mpich_defaults;
  bool commutative = false;
  bool same_counts = false;
  bool bold = false;
  std::string across;
  std::string report;
  int jobs = available_cores();
};

// "5%" or 0.05.
double share_in(const std::string& text, const std::string& option) {
  const bool is_percent = text.ends_with('%');
  const Value number = Value::scalar(text.substr(0, text.find_last_not_of("% ") + 1), {option});
  const double share = parse_number(number) / (is_percent ? 100 : 1);
  if (share < 0 || share > 0.9) number.fail("expected a share from 0% to 90%, such as 5% or 0.05");
  return share;
}

// With the arguments that shape the rules, and no others.
std::string command_of(const TuneArguments& arguments) {
  std::string command = "collsim tune";
  for (const std::string& word : arguments.scenario) command += " " + shell_word(word);
  const auto add = [&](const std::string& option, const std::string& value, const std::string& fallback) {
    if (value != fallback) command += " " + option + " " + shell_word(value);
  };
  add("--export", arguments.library, "");
  add("--release", arguments.release, "");
  add("--mpich-defaults", arguments.mpich_defaults, "");
  add("--tolerance", arguments.tolerance, TuneArguments().tolerance);
  add("--across", arguments.across, "");
  return command + (arguments.bold ? " --bold" : "") + (arguments.commutative ? " --assume-commutative" : "") +
         (arguments.same_counts ? " --assume-same-counts" : "");
}

TuneOptions options_of(const TuneArguments& arguments) {
  TuneOptions options{share_in(arguments.tolerance, "--tolerance"), share_in(arguments.uncertainty, "--uncertainty"),
                      arguments.jobs};
  const auto require = [&](bool is_given, const std::string& option, const std::vector<std::string>& libraries) {
    if (is_given && std::ranges::count(libraries, arguments.library) == 0)
      throw InputError(option + " goes only with --export " + join(libraries, " or "));
  };
  require(!arguments.release.empty(), "--release", {"mpich", "openmpi"});
  require(arguments.commutative, "--assume-commutative", {"openmpi"});
  require(arguments.same_counts, "--assume-same-counts", {"openmpi"});
  options.bold = arguments.bold;
  for (const std::string_view key : logs::parts_between(arguments.across, ','))
    options.across.emplace_back(trimmed(key));
  if (arguments.library.empty()) return options;
  const std::string& path = arguments.destination.path;
  options.export_to = as::choice<Library>("library").parse(Value::scalar(arguments.library));
  ExportOptions& library = options.export_options = library_options(arguments.release);
  if (!path.empty() && !is_special_file(path))
    library.path = fs::weakly_canonical(fs::absolute(path).parent_path()) / fs::path(path).filename();
  library.mpich_defaults = arguments.mpich_defaults;
  library.commutative = arguments.commutative;
  library.same_counts = arguments.same_counts;
  options.command = command_of(arguments);
  return options;
}

Tuning tune_with_progress(const TuneArguments& arguments, WarningPrinter& warnings) {
  ProgressBar bar;
  TuneOptions options = options_of(arguments);
  options.progress = bar.listener();
  options.on_start = [&](const std::vector<std::string>& so_far) {
    vet_with_report({arguments.destination.path}, arguments.report);
    if (arguments.library.empty()) arguments.destination.vet_format();
    warnings.print_new(so_far);
  };
  return tune(arguments.scenario, options);
}

void write_rules(const RuleFile& file, const std::vector<TuningTable>& tables, const TuneArguments& arguments) {
  const std::string& path = arguments.destination.path;
  emit(file.text, path);
  if (path.empty())
    warn("the load line lacks the file's path; with -o FILE it has it");
  else
    emit(render_tuning(tables, Destination{.format = arguments.destination.format}.chosen_format()));
  if (has_yaml_extension(path) || (has_extension(path, ".json") && arguments.library != "mpich"))
    warn(path + " holds rules in the library's own format, whatever its name says");
  for (const std::string& warning : file.warnings) warn(warning);
  std::fprintf(stderr, "The rules are for %s\nTo use the rules: %s\n", file.releases.c_str(), file.load_line.c_str());
}

void write_report(const Tuning& tuning, const std::string& path) {
  std::vector<std::string> warnings = tuning.warnings;
  if (tuning.rules) warnings.insert(warnings.end(), tuning.rules->warnings.begin(), tuning.rules->warnings.end());
  emit(tuning_report(to_json(tuning.tables), warnings), path);
}

Exit run_tuning(const TuneArguments& arguments) {
  WarningPrinter warnings;
  const Tuning tuning = tune_with_progress(arguments, warnings);
  warnings.print_new(tuning.warnings);
  if (!arguments.report.empty()) write_report(tuning, arguments.report);
  if (tuning.rules) {
    write_rules(*tuning.rules, tuning.tables, arguments);
    return Exit::done;
  }
  const std::string& path = arguments.destination.path;
  if (has_extension(path, ".conf")) warn(path + " gets the table of thresholds; for a library's rules, add --export");
  emit(render_tuning(tuning.tables, arguments.destination.chosen_format()), path);
  return Exit::done;
}

}  // namespace

Command tune_command() {
  const auto arguments = std::make_shared<TuneArguments>();
  return {"tune",
          "Find the sizes at which the best algorithm changes",
          "  collsim tune nvshmem-tuning\n"
          "  collsim tune platform=cpu-infiniband nodes=32 library=openmpi collective=allreduce\n"
          "  collsim tune nvshmem-tuning timing=max --across nodes\n"
          "  collsim tune by_algorithm.csv platform=cpu-infiniband\n"
          "  collsim tune platform=dgx-h100 'nodes=[2, 4]' collective=allreduce --export nccl -o nccl_tuner.conf",
          {{"scenario", &arguments->scenario, "A scenario, or logs and tables of measurements, and any KEY=VALUE"},
           arguments->destination.format_argument(),
           arguments->destination.path_argument(),
           {"--report", &arguments->report, "Also write charts to this HTML file"},
           {"--tolerance", &arguments->tolerance, "The least gain that is worth a threshold; 2% by default"},
           {"--uncertainty", &arguments->uncertainty, "How far latency and bandwidth may each be off; 10% by default"},
           {"--across", &arguments->across, "One table for all values of these swept keys, as in nodes,platform"},
           {"--bold", &arguments->bold, "Write rules also for gains that are within the uncertainty"},
           {"--export", &arguments->library, "Write this library's rule file as the output", all_names<Library>()},
           {"--release", &arguments->release,
            "The MPI library's release, such as 5.0.7; by default that of the one on PATH"},
           {"--mpich-defaults", &arguments->mpich_defaults, "MPICH's library or selection JSON, if it is not on PATH"},
           {"--assume-commutative", &arguments->commutative, "For Open MPI: all your reduction operations commute"},
           {"--assume-same-counts", &arguments->same_counts,
            "For Open MPI: all ranks pass one count and datatype, even if ignored"},
           jobs_argument(arguments->jobs, "Tables to work on")},
          [arguments] { return run_tuning(*arguments); }};
}

}  // namespace collsim::cli

#include <cstdio>
#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>

#include "calibration/caveats.hpp"
#include "calibration/sources.hpp"
#include "core/files.hpp"
#include "progress.hpp"
#include "report/page.hpp"
#include "report/tuning.hpp"
#include "results.hpp"
#include "tuning/rules.hpp"
#include "tuning/score.hpp"
#include "tuning/tuner.hpp"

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

// Beside the program in a build folder, and among the libraries once installed.
std::string nccl_plugin_path() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& place : {folder, folder / COLLSIM_LIBDIR_FROM_BINDIR})
    if (const fs::path plugin = place / "libnccl-tuner-collsim.so"; fs::exists(plugin))
      return plugin.lexically_normal();
  return "";
}

// Null without --export.
std::unique_ptr<RuleFormat> format_for(const TuneArguments& arguments, double tolerance) {
  const auto require = [&](bool is_given, const std::string& option, const std::vector<std::string>& libraries) {
    if (is_given && std::ranges::count(libraries, arguments.library) == 0)
      throw InputError(option + " goes only with --export " + join(libraries, " or "));
  };
  require(!arguments.release.empty(), "--release", {"mpich", "openmpi"});
  require(arguments.commutative, "--assume-commutative", {"openmpi"});
  require(arguments.same_counts, "--assume-same-counts", {"openmpi"});
  if (arguments.library.empty()) return nullptr;
  const std::optional<Release> release = release_in(arguments.release);
  if (!arguments.release.empty() && !release) throw InputError("--release needs a number, such as 4.1 or 5.0.7");
  const std::string& path = arguments.destination.path;
  return rule_format(as::choice<Library>("library").parse(Value::scalar(arguments.library)),
                     {.path = path.empty() || is_special_file(path)
                                  ? ""
                                  : fs::weakly_canonical(fs::absolute(path).parent_path()) / fs::path(path).filename(),
                      .release = release,
                      .mpich_defaults = arguments.mpich_defaults,
                      .nccl_plugin = nccl_plugin_path(),
                      .commutative = arguments.commutative,
                      .same_counts = arguments.same_counts,
                      .tolerance = tolerance});
}

struct Tuning {
  std::vector<Contest> contests;
  Json tables = Json::array();
  Provenance provenance;

  void add_warnings(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings)
      if (std::ranges::count(provenance.warnings, warning) == 0) warn(provenance.warnings.emplace_back(warning));
  }
};

// All that can be refused is, before the work.
void begin(Tuning& tuning, const TuneArguments& arguments, const RuleFormat* format) {
  if (format) require_distinct_calls(*format, tuning.contests);
  vet_with_report({arguments.destination.path}, arguments.report);
  if (!format) arguments.destination.vet_format();
  for (const Contest& contest : tuning.contests) tuning.add_warnings(contest.warnings);
}

Tuning by_simulation(const TuneArguments& arguments, const TuneOptions& options, const RuleFormat* format) {
  Tuning tuning{read_contests(ScenarioSource::from_arguments(arguments.scenario), format)};
  begin(tuning, arguments, format);
  tuning.tables = collsim::tune(tuning.contests, options);
  tuning.add_warnings(calibration_caveats(winning_points(tuning.contests, tuning.tables)));
  std::set<std::string> platforms;
  for (const Contest& contest : tuning.contests) platforms.insert(contest.standard.platform->name);
  tuning.provenance.source = "a simulation of the platform " + join({platforms.begin(), platforms.end()}, ", ");
  if (format && platforms.contains("ideal"))
    tuning.add_warnings({"`ideal` is the textbook's machine; for rules to deploy, give your own as platform=NAME"});
  return tuning;
}

Tuning by_measurement(const TuneArguments& arguments, const TuneOptions& options, const RuleFormat* format) {
  Evidence evidence = read_evidence(arguments.scenario);
  if (format && format->library() == Library::nccl && !evidence.names_platform)
    throw InputError("which of NCCL's algorithms a rule may name depends on the machine; give platform=NAME");
  const std::vector<MeasuredContest> all = measured_contests(evidence.rows, evidence.left_out, format);
  Tuning tuning;
  for (const MeasuredContest& measured : all) tuning.contests.push_back(measured.contest);
  begin(tuning, arguments, format);
  tuning.add_warnings(evidence.remarks());
  for (const MeasuredContest& measured : all) {
    Json& table = tuning.tables.emplace_back(tune_measured(measured, options.tolerance));
    if (!evidence.names_platform) continue;
    ProgressBar bar;
    table["score"] = score_json(judge(measured, {.jobs = options.jobs, .progress = bar.listener()}));
  }
  std::set<std::string> logs;
  for (const Measurement& row : evidence.rows) logs.insert(row.where.file);
  tuning.provenance.source = "the measurements in " + join({logs.begin(), logs.end()}, ", ");
  return tuning;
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
  return command + (arguments.commutative ? " --assume-commutative" : "") +
         (arguments.same_counts ? " --assume-same-counts" : "");
}

void write_rules(const RuleFormat& format, Tuning tuning, const TuneArguments& arguments) {
  const std::string& path = arguments.destination.path;
  tuning.provenance.command = command_of(arguments);
  const RuleFile file = export_rules(format, tuning.contests, tuning.tables, tuning.provenance);
  emit(file.text, path);
  if (path.empty())
    warn("the load line lacks the file's path; with -o FILE it has it");
  else
    emit(render_tuning(tuning.tables, Destination{.format = arguments.destination.format}.chosen_format()));
  if (has_yaml_extension(path) || (has_extension(path, ".json") && format.library() != Library::mpich))
    warn(path + " holds rules in the library's own format, whatever its name says");
  for (const std::string& warning : file.warnings) warn(warning);
  std::fprintf(stderr, "The rules are for %s\nTo use the rules: %s\n", file.releases.c_str(), file.load_line.c_str());
}

Exit tune(const TuneArguments& arguments) {
  const TuneOptions options{share_in(arguments.tolerance, "--tolerance"),
                            share_in(arguments.uncertainty, "--uncertainty"), arguments.jobs};
  const std::unique_ptr<RuleFormat> format = format_for(arguments, options.tolerance);
  Tuning tuning = (names_logs(arguments.scenario) ? by_measurement : by_simulation)(arguments, options, format.get());
  if (!arguments.report.empty()) emit(tuning_report(tuning.tables), arguments.report);
  if (format) {
    write_rules(*format, std::move(tuning), arguments);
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
          "  collsim tune by_algorithm.csv platform=cpu-infiniband\n"
          "  collsim tune platform=dgx-h100 'nodes=[2, 4]' collective=allreduce --export nccl -o nccl_tuner.conf",
          {{"scenario", &arguments->scenario, "A scenario, or logs and tables of measurements, and any KEY=VALUE"},
           arguments->destination.format_argument(),
           arguments->destination.path_argument(),
           {"--report", &arguments->report, "Also write charts to this HTML file"},
           {"--tolerance", &arguments->tolerance, "A smaller gain is not worth a threshold; 2% by default"},
           {"--uncertainty", &arguments->uncertainty, "How far latency and bandwidth may each be off; 10% by default"},
           {"--export", &arguments->library, "Write this library's rule file as the output", all_names<Library>()},
           {"--release", &arguments->release, "Of the MPI library, such as 5.0.7; by default that of the one on PATH"},
           {"--mpich-defaults", &arguments->mpich_defaults, "MPICH's library or selection JSON, if it is not on PATH"},
           {"--assume-commutative", &arguments->commutative, "For Open MPI: all your reduction operations commute"},
           {"--assume-same-counts", &arguments->same_counts,
            "For Open MPI: all ranks pass one count and datatype, even if ignored"},
           jobs_argument(arguments->jobs, "Tables to work on")},
          [arguments] { return tune(*arguments); }};
}

}  // namespace collsim::cli

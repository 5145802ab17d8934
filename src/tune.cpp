#include <cstdio>
#include <memory>
#include <nlohmann/json.hpp>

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

struct TuneArguments {
  std::vector<std::string> scenario;
  Destination destination;
  std::string tolerance = "2%";
  std::string uncertainty = "10%";
  std::string library;
  std::string mpich_defaults;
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

struct Tuning {
  std::vector<Contest> contests;
  Json tables = Json::array();
};

Tuning by_simulation(const TuneArguments& arguments, const TuneOptions& options, std::optional<Library> library) {
  Tuning tuning{read_contests(ScenarioSource::from_arguments(arguments.scenario), library)};
  vet_with_report({arguments.destination.path}, arguments.report);
  tuning.tables = collsim::tune(tuning.contests, options);
  for (const std::string& caveat : calibration_caveats(winning_points(tuning.contests, tuning.tables))) warn(caveat);
  return tuning;
}

Tuning by_measurement(const TuneArguments& arguments, const TuneOptions& options, std::optional<Library> library) {
  Evidence evidence = read_evidence(arguments.scenario);
  vet_with_report({arguments.destination.path}, arguments.report);
  if (library == Library::nccl && !evidence.names_platform)
    throw InputError("NCCL's rules must also cover the calls that were not measured; give platform=NAME for those");
  Tuning tuning;
  for (const MeasuredContest& measured : measured_contests(evidence.rows, evidence.left_out, library)) {
    tuning.contests.push_back(measured.contest);
    Json& table = tuning.tables.emplace_back(tune_measured(measured, options.tolerance));
    if (!evidence.names_platform) continue;
    ProgressBar bar;
    table["score"] = score_json(judge(measured, {.jobs = options.jobs, .progress = bar.listener()}));
  }
  for (const std::string& remark : evidence.remarks()) warn(remark);
  return tuning;
}

Exit tune(const TuneArguments& arguments) {
  const TuneOptions options{share_in(arguments.tolerance, "--tolerance"),
                            share_in(arguments.uncertainty, "--uncertainty"), arguments.jobs};
  std::optional<Library> library;
  if (!arguments.library.empty()) library = as::choice<Library>("library").parse(Value::scalar(arguments.library));
  const auto [contests, tables] =
      (names_logs(arguments.scenario) ? by_measurement : by_simulation)(arguments, options, library);
  const std::string& path = arguments.destination.path;
  if (!arguments.report.empty()) emit(tuning_report(tables), arguments.report);
  if (!library) {
    if (has_extension(path, ".conf")) warn(path + " gets the table of thresholds; for a library's rules, add --export");
    emit(render_tuning(tables, arguments.destination.chosen_format()), path);
    return Exit::done;
  }
  const RuleFile file = export_rules(*library, contests, tables, {path, arguments.mpich_defaults});
  emit(file.text, path);
  if (!path.empty()) emit(render_tuning(tables, Destination{.format = arguments.destination.format}.chosen_format()));
  std::fprintf(stderr, "To use the rules: %s\n", file.how_to_load.c_str());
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
           {"--mpich-defaults", &arguments->mpich_defaults, "MPICH's library or selection JSON, if it is not found"},
           jobs_argument(arguments->jobs, "Tables to work on")},
          [arguments] { return tune(*arguments); }};
}

}  // namespace collsim::cli

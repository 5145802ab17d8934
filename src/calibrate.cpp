#include <fmt/core.h>

#include <memory>

#include "calibration/fitted_file.hpp"
#include "calibration/statistics.hpp"
#include "command.hpp"
#include "core/resources.hpp"
#include "platform/spec.hpp"
#include "report/text_table.hpp"

namespace collsim::cli {
namespace {

struct CalibrateArguments {
  std::vector<std::string> logs;
  std::string output;
  int jobs = available_cores();
};

std::string error_text(const std::vector<double>& ratios, double share) {
  return fmt::format("{:.1f}%", 100 * error_within(ratios, share));
}

std::string fit_summary(const Fit& fit, const std::string& output) {
  std::vector<Column> columns{{"parameter"}, {"base", {}, true}, {"fitted", {}, true}};
  for (const FittedValue& value : fit.values)
    add_row(columns, {value.key, value.before.empty() ? "-" : value.before, value.text});
  std::string text = fit.values.empty() ? "No change improves on the base.\n" : text_table(columns);
  const auto say = [&](const std::string& paragraph) { text += "\n" + wrapped(paragraph, 0); };
  if (!fit.record.undetermined.empty())
    say("The logs hardly depend on " + join(fit.record.undetermined, ", ") + ", so those rest on the base.");
  say(fmt::format("On the {} fitted rows, the median error went from {} to {}, and the 90th percentile from {} to {}.",
                  fit.ratios_after.size(), error_text(fit.ratios_before, 0.5), error_text(fit.ratios_after, 0.5),
                  error_text(fit.ratios_before, 0.9), error_text(fit.ratios_after, 0.9)));
  if (error_within(fit.ratios_after, 0.5) > error_within(fit.ratios_before, 0.5))
    text += "The fit lowers the mean error, and has traded some of the median for that.\n";
  return text + fmt::format("To test it on other runs: collsim compare LOG... 'platform={}'\n", output);
}

// `compare` takes a job's shape from its log, and so would not show this.
void warn_of_other_nodes(const Evidence& evidence) {
  Count logged = 0;
  for (const Measurement& row : evidence.rows) {
    const JobSize& job = row.point.job;
    logged = std::max(logged, ceil_div(job.ranks.value_or(1), job.nodes.value_or(1)));
  }
  const PlatformSpec& base = *evidence.rows[0].point.platform;
  if (const int usual = base.node.default_ranks.value_or(base.node.devices); logged < usual)
    warn(
        fmt::format("the logs have at most {0} ranks a node, but jobs on {1} get {2}; if your nodes have {0} devices, "
                    "take another base, or state platform.node.devices and platform.node.nics",
                    logged, base.name, usual));
}

Exit calibrate(const CalibrateArguments& arguments) {
  if (arguments.output.empty()) throw InputError("calibrate needs -o FILE, for the platform that it writes");
  const Evidence evidence = read_evidence(arguments.logs);
  if (!evidence.names_platform) throw InputError("calibrate needs platform=BASE, such as platform=dgx-h100");
  vet_outputs({arguments.output});
  protect_other_kinds(arguments.output, {".yaml", ".yml"});
  for (const std::string& remark : evidence.remarks()) warn(remark);
  warn_of_other_nodes(evidence);
  fmt::print(stderr, "fitting {} rows\n", evidence.rows.size());
  const auto progress = [](int round, const std::vector<double>& ratios) {
    fmt::print(stderr, "round {}: median error {}, 90th percentile {}\n", round, error_text(ratios, 0.5),
               error_text(ratios, 0.9));
  };
  const Fit fit = fit_platform(evidence, {arguments.jobs, progress});
  for (const auto& [reason, rows] : fit.left_out) warn(fmt::format("left out {} rows: {}", rows, reason));
  if (fit.record.min_nodes == fit.record.max_nodes)
    warn(
        "logs of one node count cannot tell a call's floor from a hop's latency; add "
        "another, or distrust small sizes on other counts");
  if (!fit.held_back.empty())
    warn("the logs would take " + join(fit.held_back, ", ") + " out of bounds; check the base's bandwidths and wiring");
  emit(fitted_file(fit, arguments.output), arguments.output);
  emit(fit_summary(fit, arguments.output));
  return Exit::done;
}

}  // namespace

Command calibrate_command() {
  const auto arguments = std::make_shared<CalibrateArguments>();
  return {"calibrate",
          "Fit a platform to benchmark logs",
          "  collsim calibrate one-node.log four-nodes.log platform=dgx-h100 -o ours.yaml\n"
          "  collsim calibrate by_algorithm.csv platform=cpu-infiniband platform.bandwidth=400Gb/s -o ours.yaml",
          {{"logs", &arguments->logs, "Logs or manifests, platform=BASE, and any other KEY=VALUE"},
           {"-o,--output", &arguments->output, "Write the fitted platform to this file"},
           jobs_argument(arguments->jobs, "Replays to run")},
          [arguments] { return calibrate(*arguments); }};
}

}  // namespace collsim::cli

#include <fmt/core.h>

#include <filesystem>
#include <memory>

#include "calibration/fitted_file.hpp"
#include "command.hpp"
#include "core/resources.hpp"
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
  for (const FittedValue& value : fit.values) {
    columns[0].cells.push_back(value.key);
    columns[1].cells.push_back(value.before.empty() ? "-" : value.before);
    columns[2].cells.push_back(value.text);
  }
  std::string text = fit.values.empty() ? "No change improves on the base.\n" : text_table(columns);
  const auto say = [&](const std::string& paragraph) { text += "\n" + wrapped(paragraph, 0); };
  if (!fit.record.undetermined.empty()) say("The logs do not determine " + join(fit.record.undetermined, ", ") + ".");
  say(fmt::format("On the {} fitted rows, the median error went from {} to {}, and the 90th percentile from {} to {}.",
                  fit.ratios_after.size(), error_text(fit.ratios_before, 0.5), error_text(fit.ratios_after, 0.5),
                  error_text(fit.ratios_before, 0.9), error_text(fit.ratios_after, 0.9)));
  return text + fmt::format("To test it on other runs: collsim compare LOG... platform={}\n", output);
}

Exit calibrate(const CalibrateArguments& arguments) {
  if (arguments.jobs < 1) throw InputError("-j needs at least 1");
  if (arguments.output.empty()) throw InputError("calibrate needs -o FILE, for the platform that it writes");
  const Evidence evidence = read_evidence(arguments.logs);
  if (!evidence.names_platform) throw InputError("calibrate needs platform=BASE, such as platform=dgx-h100");
  protect_inputs(arguments.output);
  if (!std::filesystem::is_directory(std::filesystem::absolute(arguments.output).parent_path()))
    throw InputError({arguments.output}, "cannot write: there is no such folder");
  for (const std::string& remark : evidence.remarks()) fmt::print(stderr, "warning: {}\n", remark);
  fmt::print(stderr, "fitting {} rows\n", evidence.rows.size());
  const auto progress = [](int round, const std::vector<double>& ratios) {
    fmt::print(stderr, "round {}: median error {}, 90th percentile {}\n", round, error_text(ratios, 0.5),
               error_text(ratios, 0.9));
  };
  const Fit fit = fit_platform(evidence, {arguments.jobs, progress});
  for (const auto& [reason, rows] : fit.left_out) fmt::print(stderr, "warning: left out {} rows: {}\n", rows, reason);
  if (fit.record.min_nodes == fit.record.max_nodes)
    fmt::print(stderr,
               "warning: logs of one node count cannot tell a call's floor from a hop's latency; add "
               "another, or distrust small sizes on other counts\n");
  if (!fit.held_back.empty())
    fmt::print(stderr, "warning: the logs would take {} out of bounds; check the base's bandwidths and wiring\n",
               join(fit.held_back, ", "));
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
           {"-j,--jobs", &arguments->jobs, "Replays to run at once; by default one for each core"}},
          [arguments] { return calibrate(*arguments); }};
}

}  // namespace collsim::cli

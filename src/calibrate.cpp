#include <fmt/core.h>

#include <memory>

#include "report/fit_summary.hpp"
#include "results.hpp"

namespace collsim::cli {
namespace {

struct CalibrateArguments {
  std::vector<std::string> logs;
  std::string output;
  int jobs = available_cores();
};

Exit calibrate_logs(const CalibrateArguments& arguments) {
  if (arguments.output.empty()) throw InputError("calibrate needs -o FILE, for the platform that it writes");
  const Measurements measurements = read_measurements(arguments.logs);
  WarningPrinter warnings;
  const auto on_start = [&](const std::vector<std::string>& so_far) {
    vet_outputs({arguments.output});
    protect_other_kinds(arguments.output, {".yaml", ".yml"});
    warnings.print_new(so_far);
    fmt::print(stderr, "fitting {} rows\n", measurements.rows.size());
  };
  const auto progress = [](int round) { fmt::print(stderr, "round {}\n", round); };
  const Fit fit = calibrate(measurements, {arguments.jobs, on_start, progress});
  warnings.print_new(fit.warnings);
  emit(fitted_file(fit, arguments.output), arguments.output);
  emit(fit_summary(fit, arguments.output));
  return Exit::done;
}

}  // namespace

Command calibrate_command() {
  const auto arguments = std::make_shared<CalibrateArguments>();
  return {"calibrate",
          "Fit a platform to benchmark logs",
          "  collsim calibrate one-node.log platform=dgx-h100 -o ours.yaml\n"
          "  collsim calibrate by_algorithm.csv platform=cpu-infiniband platform.bandwidth=400Gb/s -o ours.yaml",
          {{"logs", &arguments->logs, "Logs or manifests, platform=BASE, and any other KEY=VALUE"},
           {"-o,--output", &arguments->output, "Write the fitted platform to this file"},
           jobs_argument(arguments->jobs, "Replays to run")},
          [arguments] { return calibrate_logs(*arguments); }};
}

}  // namespace collsim::cli

#include <fmt/core.h>

#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "report/formats.hpp"
#include "scenario/runner.hpp"

namespace collsim::cli {
namespace {

struct RunArguments {
  std::vector<std::string> scenario;
  std::string format;
  std::string output;
  bool detail = false;
  bool no_check = false;
};

// Without --format, the output file's extension decides.
Format format_of(const RunArguments& arguments) {
  for (const Format format : all_values<Format>())
    if (arguments.format.empty() ? arguments.output.ends_with("." + name_of(format))
                                 : arguments.format == name_of(format))
      return format;
  return Format::table;
}

Exit run(const RunArguments& arguments) {
  const ScenarioSource source = ScenarioSource::from_arguments(arguments.scenario);
  if (std::error_code error; source.name && std::filesystem::equivalent(*source.name, arguments.output, error))
    throw InputError({arguments.output}, "the output would overwrite the scenario");
  const std::vector<Point> points = read_points(source);
  const Json results = run_points(points, {.check = !arguments.no_check, .detail = arguments.detail});

  if (const Verdict verdict = verdict_of(results[0]); points.size() == 1 && verdict != Verdict::done) {
    complain(results[0][verdict == Verdict::skipped ? "skipped" : "error"]);
    return verdict == Verdict::wrong ? Exit::wrong : Exit::unusable;
  }
  emit(render(results, format_of(arguments)), arguments.output);
  const auto failed = std::ranges::count_if(results, [](const Json& result) { return result.contains("error"); });
  if (failed == 0) return Exit::done;
  complain(fmt::format("{} of {} points failed; their rows say why", failed, points.size()));
  return Exit::some_failed;
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  return {"run",
          "Simulate a scenario",
          "  collsim run rabenseifner-imbalance\n"
          "  collsim run platform=dgx-h100 nodes=4 collective=allreduce algorithm=all size=1MiB\n"
          "  collsim run my.yaml 'size={from: 8B, to: 1GiB, factor: 2}' --format csv -o times.csv",
          {{"scenario", &arguments->scenario, "A file or a built-in name, and any KEY=VALUE"},
           {"--format", &arguments->format, "By default a table, or what the output's extension names",
            all_names<Format>()},
           {"-o,--output", &arguments->output, "Write the results to this file"},
           {"--detail", &arguments->detail, "Add figures by phase, by rank and by pair"},
           {"--no-check", &arguments->no_check, "Do not prove the schedules correct"}},
          [arguments] { return run(*arguments); }};
}

}  // namespace collsim::cli

// Prints the table of docs/performance.md. An argument keeps the rows whose names contain it.
#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cases.hpp"
#include "core/files.hpp"
#include "long_trace.hpp"
#include "measure.hpp"

namespace collsim::bench {
namespace {

constexpr int runs = 3;
constexpr int floor_runs = 9;
constexpr Seconds patience{5};

const std::string source = COLLSIM_SOURCE_DIR;
const std::string workshop = COLLSIM_WORKSHOP;

std::optional<Seconds> floor_time() {
  const std::string program = source + "/../shared/tools/replay-floor.cpp";
  if (!std::filesystem::exists(program)) return std::nullopt;
  run_once(fmt::format("g++ -O2 -std=c++20 '{}' -o '{}/floor'", program, workshop));
  return best_of(floor_runs, patience, fmt::format("'{}/floor' 1024", workshop)).cpu;
}

// The same machine as `ideal`.
std::string smpi_command(const std::string& arguments) {
  std::string collective;
  std::string algorithm;
  int ranks = 0;
  int bytes = 0;
  std::istringstream(arguments) >> collective >> algorithm >> ranks >> bytes;
  write_file(workshop + "/star.xml", fmt::format(R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="star" prefix="node" suffix="" radical="1-{}" speed="1Gf" bw="25GBps" lat="1us"/>
</platform>
)",
                                                 ranks));
  run_once(fmt::format("smpicc -O2 '{}/tests/benchmarks/one_call.c' -o '{}/one_call'", source, workshop));
  return fmt::format(
      "cd '{0}' && smpirun -np {1} -platform star.xml --cfg=smpi/{2}:{3} --cfg=smpi/simulate-computation:no "
      "--cfg=smpi/privatization:no --cfg=network/model:CM02 --cfg=network/crosstraffic:0 ./one_call {2} {4}",
      workshop, ranks, collective, algorithm, bytes);
}

std::string messages_in(const std::string& output) {
  nlohmann::json document;
  std::istringstream(output) >> document;  // warnings may follow it
  double messages = 0;
  for (const auto& result : document.at("results")) messages += result.value("messages", 0.0);
  if (messages >= 1e9) return fmt::format("{:.1f} G", messages / 1e9);
  return messages < 1e6 ? fmt::format("{:.0f} k", messages / 1e3) : fmt::format("{:.1f} M", messages / 1e6);
}

class Table {
 public:
  Table() {
    if (floor_)
      fmt::print("F = {:.3f} s\n\n", floor_->value());
    else
      fmt::print("Without ../shared there is no floor, and the targets in F are not judged.\n\n");
    fmt::print("| Case | Messages | CPU s | MiB | Ratio | Target | Met |\n|---|--:|--:|--:|--:|--:|---|\n");
  }

  void print(const Case& row) {
    const Cost& cost = cost_of(row);
    const std::optional<Seconds> yardstick = row.against.empty() ? floor_ : cost_of(named(row.against)).cpu;
    const char* unit = row.against.empty() ? "F" : "x";
    const double ratio = yardstick ? cost.cpu / *yardstick : 0;
    std::string target = row.most_time > 0 ? fmt::format("{} {}", row.most_time, unit) : "";
    if (row.most_memory > 0_B) target += fmt::format(", {} MiB", row.most_memory / 1_MiB);
    const bool missed = ratio > row.most_time || (row.most_memory > 0_B && cost.peak > row.most_memory);
    fmt::print("| {} | {} | {:.2f} | {} | {} | {} | {} |\n", row.name, row.on_smpi ? "" : messages_in(cost.output),
               cost.cpu.value(), cost.peak / 1_MiB, yardstick ? fmt::format("{:.1f} {}", ratio, unit) : "", target,
               target.empty() || !yardstick ? ""
               : missed                     ? "**no**"
                                            : "yes");
    std::fflush(stdout);
  }

  const std::vector<Case> cases = all_cases();

 private:
  const Case& named(const std::string& name) const { return *std::ranges::find(cases, name, &Case::name); }

  const Cost& cost_of(const Case& row) {
    if (!costs_.contains(row.name))
      costs_[row.name] = best_of(runs, patience,
                                 row.on_smpi ? smpi_command(row.arguments)
                                             : fmt::format("'{}' run --format json {}", COLLSIM_BINARY, row.arguments));
    return costs_[row.name];
  }

  std::optional<Seconds> floor_ = floor_time();
  std::map<std::string, Cost> costs_;
};

}  // namespace
}  // namespace collsim::bench

int main(int argc, char** argv) {
  using namespace collsim::bench;
  try {
    std::filesystem::create_directories(workshop);
    write_long_trace(long_trace);
    Table table;
    for (const Case& row : table.cases)
      if (argc < 2 || row.name.find(argv[1]) != std::string::npos) table.print(row);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

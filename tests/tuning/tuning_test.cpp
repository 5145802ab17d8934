#include <fmt/core.h>

#include <sstream>

#include "support/environment.hpp"
#include "support/simulate.hpp"
#include "tuning/thresholds.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

Json tables_of(const std::string& arguments) {
  const Output output = run_cli("tune --format json " + arguments);
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return Json::parse(output.out)["tables"];
}

std::vector<Reign> reigns_of(const std::vector<std::function<double(double)>>& curves, double tolerance) {
  const auto time = [&](size_t i, Bytes size) { return Seconds(curves[i](static_cast<double>(size.value()))); };
  return find_reigns({curves.size(), 1_B, time}, 1_B, 1_MiB, tolerance);
}

double start_of(const Reign& reign) { return static_cast<double>(reign.first.value()); }

// The plugin's rules: the first row that matches and names something that NCCL offers. Empty if there is none.
std::vector<std::string> plugin_row(const std::string& file, const std::string& collective, int64_t bytes, int nodes,
                                    int ranks, const std::vector<std::string>& offered) {
  std::istringstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line[0] == '#') continue;
    std::vector<std::string> row;
    std::istringstream fields(line);
    for (std::string field; std::getline(fields, field, ',');) row.push_back(field);
    REQUIRE(row.size() == 8);
    const auto fits = [](const std::string& field, int value) { return field == "-1" || std::stoi(field) == value; };
    if (row[0] == collective && std::stoll(row[1]) <= bytes && bytes <= std::stoll(row[2]) && fits(row[6], nodes) &&
        fits(row[7], ranks) && std::ranges::find(offered, row[3]) != offered.end())
      return row;
  }
  return {};
}

// On 16 ranks, 4 (alpha + n beta) meets 8 alpha + 2 (15/16) n beta here.
constexpr double doubling_meets_halving = 4 * 2e-6 * 25e9 / (4 - 1.875);
const std::string two_allreduces = "ranks=16 collective=allreduce 'algorithm=[recursive-doubling, rabenseifner]' ";

}  // namespace

TEST_CASE("curves with steps may cross more than once, even between two sizes of the grid") {
  const auto reigns =
      reigns_of({[](double) { return 100.0; }, [](double n) { return n < 1100   ? 104
                                                                     : n < 1700 ? 80
                                                                                : 120; }}, 0.02);
  REQUIRE(reigns.size() == 3);
  CHECK(start_of(reigns[1]) == close_to(1100, 0.01));
  CHECK(start_of(reigns[2]) == close_to(1700, 0.01));
}

TEST_CASE("a sawtooth that wins only at the powers of two does not get the sizes between them") {
  const auto sawtooth = [](double n) { return n / std::exp2(std::floor(std::log2(n))) < 1.1 ? 95.0 : 130.0; };
  const auto reigns = reigns_of({sawtooth, [](double) { return 100.0; }}, 0.02);
  const auto holder = std::ranges::find_if(reigns, [](const Reign& reign) { return reign.last >= 6_KiB; });
  CHECK(holder->winner == 1);
  CHECK(start_of(*holder) == close_to(1.1 * 4096, 0.01));
}

TEST_CASE("a range that gains less than the tolerance goes to its neighbours, who then meet where they cross") {
  const std::vector<std::function<double(double)>> curves{
      [](double n) { return 1000 + 3 * n; }, [](double n) { return 1960 + 2 * n; }, [](double n) { return 3000 + n; }};
  CHECK(reigns_of(curves, 0).size() == 3);
  const auto merged = reigns_of(curves, 0.02);
  REQUIRE(merged.size() == 2);
  CHECK(start_of(merged[1]) == close_to(1000, 0.01));
}

TEST_CASE("on the ideal machine a threshold, its band and its gain are the closed forms'") {
  const Json ranges = tables_of(two_allreduces)[0]["ranges"];
  REQUIRE(ranges.size() == 2);
  CHECK(ranges[0]["from_bytes"] == 8);
  CHECK(ranges[0]["to_bytes"] == ranges[1]["from_bytes"].get<int>() - 1);
  CHECK(ranges[1]["to_bytes"] == 1 << 30);
  CHECK(ranges[1]["algorithm"] == "rabenseifner");
  CHECK(ranges[1]["from_bytes"] == close_to(doubling_meets_halving, 0.01));
  CHECK(ranges[1]["band"]["from_bytes"] == close_to(doubling_meets_halving * 0.9 * 0.9, 0.01));
  CHECK(ranges[1]["band"]["to_bytes"] == close_to(doubling_meets_halving * 1.1 * 1.1, 0.01));
  CHECK(ranges[1]["confirmed"] == true);
  // MPICH takes Rabenseifner from one element a rank, and pays twice the latency for it.
  CHECK(ranges[0]["max_gain_size_bytes"] == 64);
  CHECK(ranges[0]["max_gain"] == close_to(1, 0.01));
  CHECK(ranges[1]["keeps_default"] == true);
}

TEST_CASE("a binomial broadcast meets scatter and ring where their formulas do") {
  const Json ranges = tables_of("ranks=8 collective=broadcast 'algorithm=[binomial, scatter-ring]'")[0]["ranges"];
  CHECK(ranges.back()["from_bytes"] == close_to(7 * 2e-6 * 25e9 / (3 - 1.75), 0.01));
}

TEST_CASE("swept over a platform's parameter, the threshold follows it, whatever the number of jobs") {
  const std::string swept = two_allreduces + "platform=ideal 'platform.latency=[1us, 4us]' ";
  const Json tables = tables_of(swept + "-j 2");
  CHECK(tables[1]["swept"] == Json{{"platform.latency", "4us"}});
  CHECK(tables[0]["ranges"][1]["from_bytes"] == close_to(doubling_meets_halving / 2, 0.01));
  CHECK(tables[1]["ranges"][1]["from_bytes"] == close_to(doubling_meets_halving * 2, 0.01));
  CHECK(tables == tables_of(swept + "-j 1"));
}

TEST_CASE("NVSHMEM's thresholds fall on even counts, and its file says that the threshold has no variable") {
  for (const Json& table : tables_of("nvshmem-tuning nodes=2"))
    for (const Json& range : table["ranges"]) CHECK(range["from_bytes"].get<int>() % 8 == 0);
  const std::string file = run_cli("tune nvshmem-tuning nodes=2 timing=max --export nvshmem").out;
  for (const char* part : {"no variable for the threshold", "\nthreshold: ", "NVSHMEM_BCAST_ALGO="})
    CHECK_CONTAINS(file, part);
}

TEST_CASE("NCCL's file covers every call, tuned or not, and never holds one to a single channel") {
  const std::string scenario =
      "platform=dgx-a100 nodes=4 collective=allreduce library=nccl 'size={from: 1KiB, to: 64MiB}' ";
  const std::string file = run_cli("tune " + scenario + "--export nccl").out;
  for (const char* collective : {"allreduce", "allgather", "reducescatter", "broadcast", "reduce"})
    for (const auto& shape : {std::pair(4, 32), std::pair(1, 3), std::pair(7, 21), std::pair(3000, 24000)})
      for (const int64_t bytes : {0L, 1000L, 1L << 20, 1L << 33, 1L << 50}) {
        const auto row = plugin_row(file, collective, bytes, shape.first, shape.second, {"ring"});
        REQUIRE_FALSE(row.empty());
        CHECK(row[5] == "0");
      }

  const auto method = [&](int64_t bytes, int nodes) {
    const auto row = plugin_row(file, "allreduce", bytes, nodes, 8 * nodes, {"ring", "tree"});
    return "nccl-" + row.at(3) + " " + row.at(4);
  };
  int overridden = 0;
  const Json tables = tables_of(scenario);
  for (const Json& range : tables[0]["ranges"]) {
    if (range["keeps_default"]) continue;
    ++overridden;
    for (const char* end : {"from_bytes", "to_bytes"})
      CHECK(method(range[end], 4) ==
            range["algorithm"].get<std::string>() + " " + range["settings"]["protocol"].get<std::string>());
  }
  CHECK(overridden > 0);
  // Outside what was tuned, the winners that NCCL's own model prints.
  CHECK(method(1 << 30, 4) == "nccl-ring simple");
  CHECK(method(1 << 20, 1) == "nccl-ring ll");
  CHECK(method(8 << 20, 1) == "nccl-ring ll128");
}

TEST_CASE("what cannot be tuned or exported is refused") {
  for (const auto& row : std::map<std::string, std::string>{
           {"collective=allreduce algorithm=ring --export mpich", "ring allreduce cannot be exported to mpich"},
           {"collective=allreduce library=nccl --export openmpi", "must be tuned under that library"},
           {"collective=reduce 'seed=[1, 2]' size=[8,64] --export openmpi", "more than once"},
           {"collective=reduce size=[8,64] --export mpich --mpich-defaults /dev/null", "no selection tree"},
           {"collective=[reduce,gather] size=[8,64] --export mpich", "no candidate for gather"},
           {"collective=allreduce size=1MiB", "a range to tune over"},
           {"collective=allreduce --tolerance 5", "such as 5% or 0.05"},
           {"collective=barrier", "has a size"}}) {
    const Output output = run_cli("tune ranks=4 " + row.first);
    CHECK(output.status == 2);
    CHECK_CONTAINS(output.err, row.second);
  }
}

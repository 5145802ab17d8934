#include <algorithm>

#include "report/ranges.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// A textbook machine whose ring allreduce on 4 nodes was measured 2 and 8 times as slow as simulated.
std::string fitted_platform(const Folder& folder, const std::string& more = "") {
  return "platform=" + folder.write("ours.yaml", R"(
bandwidth: 1GB/s
latency: 10us
fabric: {topology: fat-tree, nodes_per_leaf: 8}
calibration:
  libraries: [mpich]
  max_nodes: 4
  undetermined: [fabric.oversubscription]
  residuals:
    - {library: mpich, collective: allreduce, algorithm: ring, nodes: 4, ranks: 4, sizes: [4kB, 16kB], factors: [2, 8]}
)" + more) +
         " ";
}

const std::string measured_ring = "nodes=4 collective=allreduce algorithm=ring ";

double width_of(const std::string& arguments) {
  const Json result = result_of(arguments);
  return result["time_high_s"].get<double>() / result["time_low_s"].get<double>();
}

std::string warning_of(const std::string& arguments) { return result_of(arguments).value("warning", ""); }

}  // namespace

TEST_CASE("the textbook's machine has no range, and a stock platform has one and no warning") {
  const Json ideal = result_of("platform=ideal " + measured_ring + "size=4kB");
  CHECK(ideal["time_low_s"].is_null());
  CHECK(ideal["time_high_s"].is_null());
  for (const std::string library : {"nccl", "mpich", "nvshmem"}) {
    const Json stock = result_of("platform=dgx-h100 nodes=2 collective=broadcast size=4kB library=" + library);
    CHECK(stock["time_low_s"] < stock["time_s"]);
    CHECK(stock["time_s"] < stock["time_high_s"]);
    CHECK_FALSE(stock.contains("warning"));
  }
}

TEST_CASE("a residual multiplies its own call, is interpolated, and can be turned off") {
  const Folder folder;
  const std::string platform = fitted_platform(folder);
  const auto ring = [](double bytes) { return 6 * (10e-6 + bytes / 4 / 1e9); };
  CHECK(time_of(platform + measured_ring + "size=4kB") == close_to(2 * ring(4e3)));
  CHECK(time_of(platform + measured_ring + "size=8kB") == close_to(4 * ring(8e3)));
  CHECK(time_of(platform + measured_ring + "size=8kB platform.residuals=false") == close_to(ring(8e3)));
  CHECK(time_of(platform + "nodes=4 collective=allgather algorithm=ring size=8kB") == close_to(ring(8e3) / 2));

  const Json result = result_of(platform + measured_ring + "size=4kB");
  CHECK(result["algbw_GBps"] == close_to(4e3 / (2 * ring(4e3)) / 1e9));
  CHECK(result["per_rank"][0]["finish_s"] == close_to(2 * ring(4e3)));
  const double far = result_of(platform + measured_ring + "size=400MB")["residual"];
  CHECK((far > 1 && far < 1.1));
  CHECK_CONTAINS(run_cli("explain " + platform + measured_ring + "size=4kB").out, "66 us times 2.00");
}

TEST_CASE("a range widens with the distance from the logs, and with the fit's error") {
  const Folder folder;
  const std::string platform = fitted_platform(folder);
  const double measured = width_of(platform + measured_ring + "size=4kB");
  const double larger = width_of(platform + "nodes=8 collective=allreduce algorithm=ring size=4kB");
  CHECK(measured < larger);
  CHECK(larger < width_of(platform + "nodes=4 collective=alltoall algorithm=linear size=4kB"));
  CHECK(measured < width_of(fitted_platform(folder, "  error: 0.24") + measured_ring + "size=4kB"));
}

TEST_CASE("a warning says what the logs did not measure, and only then") {
  const Folder folder;
  const std::string platform = fitted_platform(folder);
  CHECK(warning_of(platform + measured_ring + "size=4kB") == "");
  CHECK(warning_of(platform + "nodes=8 collective=allreduce algorithm=ring size=8kB") == "");
  CHECK_CONTAINS(warning_of(platform + "nodes=4 collective=alltoall size=4kB"),
                 "did not measure mpich's alltoall, so a call may take");
  CHECK_CONTAINS(warning_of(platform + "nodes=4 collective=allreduce algorithm=rabenseifner size=4kB"),
                 "some of these algorithms");
  CHECK_CONTAINS(warning_of(platform + "nodes=4 collective=broadcast library=nvshmem size=4kB"),
                 "did not measure nvshmem");
  const std::string two_leaves = platform + "nodes=9 collective=allreduce algorithm=ring size=4kB";
  CHECK_CONTAINS(warning_of(two_leaves), "the links between switches");
  CHECK(warning_of(two_leaves + " platform.fabric.oversubscription=2") == "");
  CHECK_CONTAINS(warning_of(fitted_platform(folder, "  slowdown: 2.4") + measured_ring + "size=4kB"),
                 "2.4 times as slow");
}

TEST_CASE("a platform that was fitted without residuals has ranges, and warns of its network") {
  const Folder folder;
  const std::string job = "library=nccl collective=allreduce size=1MiB platform=" +
                          folder.write("old.yaml", "base: dgx-a100\ncalibration: {libraries: [nccl], max_nodes: 1}\n");
  CHECK(warning_of(job + " nodes=1") == "");
  CHECK(width_of(job + " nodes=1") > 1);
  const Output output = run_cli("run " + job + " 'nodes=[2, 4]'");
  CHECK_CONTAINS(output.err, "did not measure the network between nodes");
  CHECK(std::ranges::count(output.err, '\n') == 1);
}

TEST_CASE("a faulty curve is refused with its line") {
  const Folder folder;
  const auto refusal = [&](const std::string& lists) {
    return refusal_of(
        fitted_platform(folder, "    - {library: mpich, collective: reduce, nodes: 2, ranks: 2, " + lists + "}") +
        measured_ring + "size=4kB");
  };
  CHECK_CONTAINS(refusal("sizes: [1kB, 2kB], factors: [1]"), "ours.yaml:11:");
  CHECK_CONTAINS(refusal("sizes: [2kB, 1kB], factors: [1, 1]"), "must ascend");
  CHECK_CONTAINS(refusal("sizes: [1kB], factors: [0]"), "ours.yaml:11:");
}

TEST_CASE("a table rounds to what the range supports, and the range outwards") {
  Result result{.time = Seconds(1.2345e-3), .time_low = Seconds(0.917e-3), .time_high = Seconds(1.61e-3)};
  CHECK(time_cell(result).text == "1.2 ms");
  CHECK(range_cell(result).text == "910 us to 1.7 ms");
  result.time_low = Seconds(1.177e-3);
  result.time_high = Seconds(1.301e-3);
  CHECK(time_cell(result).text == "1.23 ms");
  CHECK(range_cell(result).text == "1.17 to 1.31 ms");
  CHECK(time_cell({.time = Seconds(1.234e-3)}).text == "1.234 ms");
}

#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

const std::string four_slices = "platform={base: tpu-v5p, dcn.pods: 4} nodes=4 ";

}  // namespace

TEST_CASE("4 MiB over 4 slices transmit what xprof's corrected formulas say") {
  constexpr int g = 4;
  constexpr int whole = 4 << 20;
  constexpr int shard = whole / g;
  for (const auto& row : std::map<std::string, int>{{"sendrecv", whole},
                                                    {"allgather, algorithm: ring", (g - 1) * whole / g},
                                                    {"reduce-scatter, algorithm: ring", (g - 1) * shard},
                                                    {"allreduce, algorithm: ring", 2 * (g - 1) * whole / g},
                                                    {"alltoall, algorithm: linear", (g - 1) * whole / g}}) {
    const Json result =
        result_of(four_slices + "size=4MiB steps=[{group: across-slices, collective: " + row.first + "}]");
    CHECK(result["steps"][0]["dcn"]["transmitted_bytes"] == row.second);
    CHECK(result["steps"][0]["dcn"]["required_Gbps"].is_null());  // there is no slack
  }
  CHECK(
      result_of(four_slices + "size=4MiB steps=[{group: slice, collective: allreduce}]")["steps"][0]["dcn"].is_null());
}

TEST_CASE("slack is the time that a program leaves for a transfer, less the stalls of others") {
  const Json steps =
      result_of(four_slices +
                "algorithm=ring steps=[{name: hidden, collective: allgather, size: 4MiB, group: across-slices},"
                "{name: slow, collective: allreduce, size: 64MiB, group: across-slices, after: []},"
                "{name: work, compute: 1ms, after: []}, {compute: 2ms, after: [work, slow]},"
                "{compute: 5ms, after: [step-4, hidden]}]")["steps"];
  const Json& slow = steps[1]["dcn"];
  const double transfer = steps[1]["time_s"];
  CHECK(transfer > 96 * (1 << 20) / (50e9 / 8));
  CHECK(slow["slack_s"] == close_to(1e-3));
  CHECK(slow["stall_s"] == close_to(transfer - 1e-3));
  CHECK(slow["observed_s"] == close_to(transfer));

  const Json& hidden = steps[0]["dcn"];
  CHECK(hidden["slack_s"] == close_to(3e-3));
  CHECK(hidden["stall_s"] == 0);
  CHECK(hidden["observed_s"] == close_to(transfer + 2e-3));
  CHECK(hidden["required_Gbps"] == close_to(3 * (1 << 20) * 0.008 / 3000));
}

TEST_CASE("the stall of dcn-slack vanishes where a host's rate passes that required by its four chips") {
  for (const Json& result : results_of("dcn-slack")) {
    const double required = result["steps"][1]["dcn"]["required_Gbps"];
    CHECK(required == close_to(2 * 0.75 * (16 << 20) * 0.008 / 5000));
    CHECK((result["dcn_stall_s"] == 0) ==
          (std::stod(result["swept"]["platform.dcn.bandwidth"].get<std::string>()) > 4 * required));
  }
  CHECK_CONTAINS(run_cli("run dcn-slack").out, "slack");
}

// Real traces. The figures of docs/traces.md are recomputed here.
#include <fmt/core.h>

#include <cmath>

#include "core/files.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace recordings_test {

Json replayed(const std::string& trace, const std::string& more) {
  return result_of("engine=fast workload=" + shared_path("traces/" + trace) + " " + more);
}

std::string as_time(const Json& seconds) { return to_string(Seconds(seconds.get<double>())); }

std::string error_between(const Json& simulated, const Json& recorded) {
  const double percent = 100 * (simulated.get<double>() / recorded.get<double>() - 1);
  return std::abs(percent) < 0.05 ? "0.0 %" : fmt::format("{:+.1f} %", percent);
}

void check_manual_has(const std::string& text) {
  CHECK_MESSAGE(read_file(source_path("docs/traces.md")).find(text) != std::string::npos, "docs/traces.md lacks:\n",
                text);
}

// The expected figures were counted in the files' events.
TEST_CASE("the DLRM step is reproduced, from both of its traces") {
  if (!shared_available()) return;
  const Json result = replayed("kineto/dlrm-8-v100", "platform=dgx1-v100");
  const Json twin = replayed("chakra/dlrm-8", "platform=dgx1-v100");
  CHECK(result["workload"]["recorded_s"].get<double>() == close_to(20'723e-6, 1e-6));
  CHECK(result["time_s"].get<double>() == close_to(20'723e-6, 0.01));
  for (const Json& figures : {result["workload"], twin["workload"]}) {
    CHECK(figures["collectives"] == 8);
    CHECK(figures["collective_bytes"] == 4 * (2 * 6144 + 2 * 24 + 384 + 3392 + 394'241 + 112 + 226'960));
    CHECK(figures["recorded_transfer_s"].get<double>() == close_to(217e-6, 1e-6));
    CHECK(figures["recorded_waiting_s"].get<double>() == close_to(5798e-6 - 217e-6, 1e-6));
    CHECK(figures["straggler_rank"] == 7);
  }
  const double free = replayed("kineto/dlrm-8-v100", "platform.latency=0us platform.bandwidth=1000000GB/s")["time_s"];
  CHECK(free < result["time_s"].get<double>());
  CHECK(free > 0.99 * result["time_s"].get<double>());
  check_manual_has(fmt::format("A free network shortens it by {:.0f} us", (20'723e-6 - free) * 1e6));
  check_manual_has("lacks the idle time, takes " + as_time(twin["time_s"]));
}

TEST_CASE("the manual's accuracy is that of today's replay") {
  if (is_sanitized || !shared_available()) return;
  struct Case {
    std::string trace;
    std::string platform;  ///< empty if its links are unknown
  };
  for (const Case& one : {Case{"dlrm-8-v100", "dgx1-v100"}, Case{"recsys-8-a100", "dgx-a100"}, Case{"recsys-2-v100"},
                          Case{"ddp-2-a100"}}) {
    const Json kept = replayed("kineto/" + one.trace, "transfers=recorded");
    const Json& recorded = kept["workload"]["recorded_s"];
    CHECK(kept["time_s"].get<double>() == close_to(recorded, 1e-4));
    const std::string start =
        fmt::format("| `{}` | {} of {} | {} | {} |", one.trace, kept["workload"]["recorded_ranks"].dump(),
                    kept["ranks"].dump(), as_time(recorded), error_between(kept["time_s"], recorded));
    check_manual_has(start);
    if (one.platform.empty()) continue;
    const Json result = replayed("kineto/" + one.trace, "platform=" + one.platform);
    check_manual_has(fmt::format("{} `{}` | {} |", start, one.platform, error_between(result["time_s"], recorded)));
    for (const Json& call : result["workload"]["calls"])
      if (call["calls"] >= result["workload"]["steps"])
        check_manual_has(fmt::format("| `{}` | {} | {} | {} | {} | {} |", one.trace,
                                     call["collective"].get<std::string>(),
                                     to_string(Bytes(call["size_bytes"].get<int64_t>())),
                                     as_time(call["recorded_transfer_s"]), as_time(call["simulated_transfer_s"]),
                                     error_between(call["simulated_transfer_s"], call["recorded_transfer_s"])));
  }
}

TEST_CASE("every other trace gives a result or its reason") {
  if (is_sanitized || !shared_available()) return;
  CHECK_CONTAINS(refusal_of("workload=" + shared_path("traces/kineto/sampled-128")), "the ranks do not match");
  CHECK_CONTAINS(replayed("kineto/sampled-128/rank0.json.gz", "transfers=recorded")["warning"], "several streams");
  CHECK_CONTAINS(refusal_of("workload=" + shared_path("traces/kineto/small/cpu-only.json.gz")), "no GPU events");
  for (const std::string name : {"dialect-2021", "event-sync", "event-sync-streams", "graph-launch", "rocm"}) {
    const Json result = replayed("kineto/small/" + name + ".json.gz", "");
    CHECK_MESSAGE(result["time_s"].get<double>() == close_to(result["workload"]["recorded_s"], 1e-6), name);
  }
  for (const std::string name : {"all_gather", "all_reduce", "all_to_all", "reduce_scatter"})
    CHECK(replayed("chakra/" + name + "-4", "")["workload"]["collective_bytes"] ==
          (name == "all_gather" ? 4 << 20 : 1 << 20));
  CHECK(replayed("chakra/resnet-ddp", "ranks=2")["workload"]["collectives"] == 7);
  // 14 messages of 128 KiB in turn, and 7 sums of 7 us.
  CHECK(replayed("chakra/ring-sendrecv-8", "library=mpich")["time_s"].get<double>() ==
        close_to(14 * (2e-6 + 131'072 / 25e9) + 7 * 7e-6));
}

}  // namespace recordings_test

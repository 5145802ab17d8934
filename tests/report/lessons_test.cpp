#include <filesystem>
#include <sstream>

#include "core/files.hpp"
#include "report/explanation.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

constexpr double ideal_latency = 2e-6;
constexpr double ideal_bandwidth = 25e9;

double seconds(const Json& result) { return result["time_s"]; }

// Of the scenario's first point.
Json explained(const std::vector<std::string>& arguments) {
  const Request point = requests_in(ScenarioSource::from_arguments(arguments)).at(0);
  return to_json(explain(TracedRun(point), simulate(point), ""));
}

double share_of(const char* term, const Json& explained) {
  return explained["terms_s"][term].get<double>() / seconds(explained);
}

}  // namespace

TEST_CASE("each lesson's command names a scenario, and its picture is there") {
  const std::vector<std::string> scenarios = builtin_names("scenario");
  int lessons = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("docs/lessons"))) {
    std::filesystem::path path = entry.path();
    if (path.extension() != ".md" || path.stem() == "README" || path.stem() == "answers") continue;
    const std::string page = read_file(path);
    std::string scenario;
    std::istringstream(page.substr(page.find("collsim run ") + 12)) >> scenario;
    CHECK_MESSAGE(std::ranges::count(scenarios, scenario) == 1, scenario);
    CHECK_CONTAINS(page, "(" + path.replace_extension("svg").filename().string() + ")");
    CHECK(read_file(path).starts_with("<svg"));
    ++lessons;
  }
  CHECK(lessons >= 14);
}

TEST_CASE("a ring allreduce is six rounds of one block, and sending all to one rank takes over three times as long") {
  const double ring = time_of("lessons/collectives");
  CHECK(ring == close_to(6 * (ideal_latency + 262144 / ideal_bandwidth)));
  CHECK(time_of("lessons/collectives collective=reduce-scatter") == close_to(ring / 2));
  CHECK(time_of("lessons/collectives collective=allgather") == close_to(ring / 2));
  CHECK(time_of("lessons/collectives algorithm=linear") > 3 * ring);
}

TEST_CASE("few steps win on small vectors, and few bytes on large ones") {
  const auto ring_over_doubling = [](const std::string& size) {
    const Json results = results_of("lessons/latency-and-bandwidth size=" + size);
    return seconds(results[1]) / seconds(results[0]);
  };
  CHECK(ring_over_doubling("256B") == close_to(30.0 / 4, 0.01));
  CHECK(ring_over_doubling("600KiB") == close_to(1, 0.01));
  CHECK(ring_over_doubling("64MiB") == close_to(1.875 / 4, 0.02));
}

TEST_CASE("each of three broadcasts takes its formula's time, and wins at one size") {
  const Json results = results_of("lessons/broadcast-trees");
  REQUIRE(results.size() == 9);
  for (const size_t size : {0, 1, 2}) {
    const size_t first = 3 * size;
    const double transfer = results[first]["size_bytes"].get<double>() / ideal_bandwidth;
    CHECK(seconds(results[first]) == close_to(ideal_latency + 15 * transfer));
    CHECK(seconds(results[first + 1]) == close_to(4 * ideal_latency + 4 * transfer));
    CHECK(seconds(results[first + 2]) == close_to(19 * ideal_latency + 1.875 * transfer));
    for (const size_t other : {0, 1, 2}) CHECK(seconds(results[first + size]) <= seconds(results[first + other]));
  }
}

TEST_CASE("Bruck's alltoall wins on small blocks by its few messages, and loses on large ones by its bytes") {
  constexpr double overhead = 1e-6;
  constexpr double per_round = overhead + ideal_latency;
  constexpr double small = 1024 / ideal_bandwidth;
  constexpr double large = 16777216 / ideal_bandwidth;
  const Json results = results_of("lessons/alltoall");
  REQUIRE(results.size() == 6);
  CHECK(seconds(results[0]) == close_to(15 * overhead + ideal_latency + small / 16));
  CHECK(seconds(results[1]) == close_to(15 * per_round + small * 15 / 16));
  CHECK(seconds(results[2]) == close_to(4 * per_round + 2 * small));
  CHECK(seconds(results[3]) == close_to(per_round + large * 15 / 16));
  CHECK(seconds(results[4]) == close_to(15 * per_round + large * 15 / 16));
  CHECK(seconds(results[5]) == close_to(4 * per_round + 2 * large));
  CHECK(seconds(results[2]) < seconds(results[0]));
  CHECK(seconds(results[5]) > 2 * seconds(results[3]));
}

TEST_CASE("a remainder in the last block doubles the transfer") {
  const Json results = results_of("lessons/remainder");
  CHECK(seconds(results[0]) == close_to(12e-6 + 2 * (11 + 9 + 8) * 4e-6));
  CHECK(seconds(results[1]) == close_to(12e-6 + 2 * (8 + 4 + 2) * 4e-6));
}

TEST_CASE("a ninth rank doubles Rabenseifner's time, and hands the lead to the ring") {
  const Json results = results_of("lessons/power-of-two ranks=[8,9,15]");
  CHECK(seconds(results[2]) > 2 * seconds(results[0]));
  CHECK(seconds(results[4]) == close_to(seconds(results[2])));
  CHECK(seconds(results[0]) < seconds(results[1]));
  CHECK(seconds(results[2]) > seconds(results[3]));
}

TEST_CASE("the mistyped threshold slows 16 KiB alone") {
  const Json results = results_of("nvshmem-threshold nodes=2");
  REQUIRE(results.size() == 10);
  for (size_t row = 0; row < results.size(); row += 2) {
    const double ratio = seconds(results[row]) / seconds(results[row + 1]);
    CHECK((results[row]["size_bytes"] == 16384 ? ratio > 3 : ratio == 1));
  }
}

TEST_CASE("the tree wins on small sizes, the more so on more nodes, and the ring on large ones") {
  const Json small = results_of("lessons/ring-and-tree size=16MiB");
  CHECK(seconds(small[0]) < seconds(small[1]));
  CHECK(seconds(small[3]) < seconds(small[2]));
  CHECK(seconds(small[2]) > 1.5 * seconds(small[0]));
  CHECK(seconds(small[3]) < 1.2 * seconds(small[1]));
  const Json large = results_of("lessons/ring-and-tree size=4GiB nodes=4");
  CHECK(seconds(large[0]) < seconds(large[1]));
}

TEST_CASE("a tree's bus bandwidth exceeds the link's rate, and explain says why") {
  const Json results = results_of("lessons/bus-bandwidth platform.efficiency=0.97");
  const double link = 12.5 * 0.97;
  CHECK(results[0]["busbw_GBps"] == close_to(link, 0.01));
  CHECK(results[1]["busbw_GBps"] == close_to(1.875 * link, 0.02));
  CHECK_FALSE(explained({"lessons/bus-bandwidth"})["findings"].contains("bus_bandwidth"));
  CHECK_CONTAINS(explained({"lessons/bus-bandwidth", "algorithm=nccl-tree"})["findings"]["bus_bandwidth"],
                 "carries 1.88 times the size, and this one carries only 1.00 times");
}

TEST_CASE("in place, each rank's output has an offset of its own") {
  CHECK(result_of("lessons/in-place")["verified"] == true);
  CHECK_CONTAINS(refusal_of("lessons/in-place buffers.recv_offset.per_rank=0"), "in place is 3072");
}

TEST_CASE("three tiles in four take the extra hop, unless their owners are cyclic") {
  const Json results = results_of("lessons/extra-hop");
  CHECK(results[0]["summa"]["extra_hop_share"] == 0.75);
  CHECK(results[1]["summa"]["extra_hop_share"] == 0);
  CHECK(seconds(results[1]) < seconds(results[0]));
}

TEST_CASE("oversubscription slows a ring only if its ranks are scattered, and by contention") {
  const auto ring = [](const std::string& ratio, const std::string& placement, const std::string& routing) {
    return explained({"oversubscription", "platform.fabric.oversubscription=" + ratio,
                      "platform.placement=" + placement, "platform.routing=" + routing});
  };
  const double best = seconds(ring("1", "block", "spread"));
  const Json scattered = ring("4", "random", "spread");
  CHECK(seconds(ring("4", "block", "spread")) == close_to(best));
  CHECK(seconds(scattered) > 3 * best);
  CHECK(share_of("contention", scattered) > 0.6);
  CHECK(seconds(ring("1", "random", "hash")) > 1.5 * best);
}

TEST_CASE("a straggler delays an allreduce by all of its lateness") {
  const Json late = results_of("lessons/straggler");
  const Json punctual = results_of("lessons/straggler arrival.by=0s");
  for (const size_t row : {0, 1}) CHECK(seconds(late[row]) - seconds(punctual[row]) == close_to(100e-6));
  CHECK(share_of("waiting", explained({"lessons/straggler"})) == close_to(0.5, 0.01));
}

TEST_CASE("a DCN that keeps up with the computation leaves the critical path") {
  CHECK(share_of("computation", explained({"dcn-slack", "platform.dcn.bandwidth=150Gb/s"})) < 0.5);
  const Json hidden = explained({"dcn-slack", "platform.dcn.bandwidth=200Gb/s"});
  CHECK(share_of("computation", hidden) > 0.999);
  CHECK(seconds(hidden) == close_to(16e-3, 0.001));
}

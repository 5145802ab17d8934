#include <fmt/core.h>

#include "core/files.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

constexpr double alpha = 2e-6;
constexpr double beta = 1 / 25e9;

Json cases_of(const std::string& arguments) {
  const Output output = run_cli("explain --format json " + arguments);
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return Json::parse(output.out)["cases"];
}

Json explained_on_ideal(const std::string& arguments) {
  return cases_of("platform=ideal " + arguments)[0]["explanations"][0];
}

// The terms that are not listed must be 0.
void check_terms(const Json& subject, const std::map<std::string, double>& expected) {
  for (const auto& term : subject["terms_s"].items()) {
    INFO(term.key());
    CHECK(term.value() == close_to(expected.contains(term.key()) ? expected.at(term.key()) : 0, 1e-7));
  }
}

double total_of(const Json& subject) {
  double total = 0;
  for (const Json& time : subject["terms_s"]) total += time.get<double>();
  return total;
}

}  // namespace

TEST_CASE("a ring's path is the textbook's, as a whole and by phase") {
  const Json ring =
      explained_on_ideal("collective=allreduce algorithm=ring ranks=8 size=800kB platform.reduce_rate=10GB/s");
  check_terms(ring, {{"latency", 14 * alpha}, {"transfer", 14e5 * beta}, {"reduction", 7e5 / 10e9}});
  CHECK(ring["phases"][1]["name"] == "allgather");
  check_terms(ring["phases"][1], {{"latency", 7 * alpha}, {"transfer", 7e5 * beta}});
  CHECK(ring["textbook_s"] == close_to(14 * alpha + 14e5 * beta + 7e5 / 10e9));
  CHECK_CONTAINS(ring["findings"]["textbook"],
                 "= 2 ([8]-1) [2 us] + ([8]-1)/[8] [781.2 KiB] (2 [1/25 GB/s] + [1/10 GB/s])");
  CHECK(ring["lower_bound_s"] == close_to(alpha + 14e5 * beta));
}

TEST_CASE("sends that share the root's link are contention there") {
  const Json linear = explained_on_ideal("collective=broadcast algorithm=linear ranks=5 count=25000 root=2");
  check_terms(linear, {{"latency", alpha}, {"transfer", 1e5 * beta}, {"contention", 3e5 * beta}});
  CHECK(linear["most_loaded_rank"] == 2);
  CHECK(linear["bottleneck"]["bytes"] == 400'000);
  CHECK_CONTAINS(linear["bottleneck"]["link"], "node2");
  CHECK(linear["lower_bound_s"] == close_to(alpha + 1e5 * beta));
}

TEST_CASE("overheads, handshakes and a late receiver are told apart") {
  const std::string send =
      "collective=broadcast algorithm=linear ranks=2 size=100kB platform.software.mpi.call_overhead=1us "
      "platform.software.mpi.send_overhead=3us platform.software.mpi.receive_overhead=5us "
      "platform.software.mpi.eager_limit=";
  const std::string late = " arrival.late_rank=1 arrival.by=1ms";
  check_terms(explained_on_ideal(send + "1MB"), {{"latency", alpha}, {"transfer", 1e5 * beta}, {"overhead", 9e-6}});
  check_terms(explained_on_ideal(send + "1kB"), {{"latency", 3 * alpha}, {"transfer", 1e5 * beta}, {"overhead", 9e-6}});
  check_terms(explained_on_ideal(send + "1MB" + late), {{"waiting", 1e-3}, {"overhead", 6e-6}});
  check_terms(explained_on_ideal(send + "1kB" + late),
              {{"waiting", 1e-3}, {"latency", 2 * alpha}, {"transfer", 1e5 * beta}, {"overhead", 6e-6}});
  check_terms(explained_on_ideal(send + "1MB timing=root"), {{"overhead", 4e-6}});
}

TEST_CASE("NCCL's ring splits alike as one stream and chunk by chunk") {
  const Json cases = cases_of(
      "collective=allreduce algorithm=nccl-ring ranks=8 size=4KiB algorithm.channels=1 "
      "algorithm.protocol=ll algorithm.replay=[stream,chunks]");
  REQUIRE(cases[0]["explanations"].size() == 2);
  for (const Json& ring : cases[0]["explanations"])
    check_terms(ring, {{"latency", 14 * alpha}, {"transfer", 14 * 1024 * beta}});
}

TEST_CASE("every algorithm's terms add up to its time, which is no less than the lower bound") {
  int count = 0;
  for (const char* machine :
       {"platform=cpu-infiniband ranks=6 ranks_per_node=2", "platform=dgx-h100 nodes=2 ranks_per_node=4",
        "platform=dgx1-v100 ranks=8 arrival.jitter=20us"})
    for (const Json& answer : cases_of(fmt::format(
             "{} algorithm=all engine=fast count=16384 root=1 collective=[allreduce,reduce,broadcast,allgather,"
             "reduce-scatter,alltoall,gather,scatter,barrier,sendrecv]",
             machine)))
      for (const Json& one : answer["explanations"]) {
        INFO(answer["question"].dump(), one["name"].dump());
        double phases = 0;
        for (const Json& phase : one["phases"]) phases += total_of(phase);
        CHECK(one["time_s"] == close_to(total_of(one)));
        CHECK(one["time_s"] == close_to(phases));
        CHECK(one["lower_bound_s"].get<double>() <= one["time_s"].get<double>() * (1 + 1e-9));
        ++count;
      }
  CHECK(count > 200);
}

TEST_CASE("the text names the deciding term, the selector's rule and the benchmark's convention") {
  const std::string two = "explain collective=allreduce ranks=16 algorithm=[ring,recursive-doubling] size=";
  CHECK_CONTAINS(run_cli(two + "64B").out, "The term that decides is latency");
  CHECK_CONTAINS(run_cli(two + "64MiB").out, "The term that decides is transfer");
  const std::string selector = "collective=allreduce ranks=16 algorithm=mpich size=64B";
  CHECK_CONTAINS(explained_on_ideal(selector)["findings"]["selector"], result_of(selector)["rule"].get<std::string>());
  CHECK_CONTAINS(run_cli("explain " + selector + " iterations=3").out, "iterations 3");
  CHECK(run_cli("explain collective=allreduce ranks=4 algorithm=rabenseifner count=3").status == 2);
  CHECK(run_cli("explain collective=allreduce ranks=1 algorithm=all count=0").status == 0);
}

TEST_CASE("a trace has a track for each rank, an arrow for each message, and no slices that overlap") {
  const Folder folder;
  const std::string run = "run collective=alltoall algorithm=linear ranks=4 --trace " + folder.path("t.json");
  REQUIRE(run_cli(run + " count=25000").status == 0);
  const Json events = Json::parse(read_file(folder.path("t.json")))["traceEvents"];
  std::map<int, std::string> tracks;
  std::map<int, double> free_at;
  std::map<int, std::vector<Json>> arrows;
  for (const Json& event : events) {
    if (event["name"] == "process_name") tracks[event["pid"]] = event["args"]["name"];
    if (event["ph"] == "s" || event["ph"] == "f") arrows[event["id"]].push_back(event);
    if (event["ph"] != "X") continue;
    CHECK(event["ts"] >= free_at[event["tid"]] - 1e-9);
    free_at[event["tid"]] = event["ts"].get<double>() + event["dur"].get<double>();
  }
  CHECK(tracks.size() == 5);
  std::map<std::string, double> arrivals;
  for (const auto& [id, ends] : arrows)
    arrivals[tracks[ends.at(0)["pid"]] + " to " + tracks[ends.at(1)["pid"]]] = ends[1]["ts"];
  CHECK(arrivals.size() == 12);
  CHECK(arrivals["rank 3 to rank 1"] == close_to((alpha + 3e5 * beta) * 1e6));

  const Output sweep = run_cli(run + " count=[1,2]");
  CHECK(sweep.status == 2);
  CHECK_CONTAINS(sweep.err, "--trace");
}

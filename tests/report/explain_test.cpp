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

void check_bottleneck(const Json& explained, const std::string& cause, double time) {
  CHECK(explained["bottleneck"]["cause"] == cause);
  CHECK(explained["bottleneck"]["time_s"] == close_to(time, 1e-6));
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
  for (const char* end : {"from_s", "to_s"})
    CHECK(ring["textbook"][end] == close_to(14 * alpha + 14e5 * beta + 7e5 / 10e9));
  CHECK(ring["textbook"]["left_out_s"] == 0);
  CHECK_CONTAINS(ring["findings"]["textbook"],
                 "= 2 ([8]-1) [2 us] + ([8]-1)/[8] [781.2 KiB] (2 [1/25 GB/s] + [1/10 GB/s])");
  CHECK(ring["lower_bound_s"] == close_to(alpha + 14e5 * beta));
}

TEST_CASE("sends that share the root's link are contention there") {
  const Json linear = explained_on_ideal("collective=broadcast algorithm=linear ranks=5 count=25000 root=2");
  check_terms(linear, {{"latency", alpha}, {"transfer", 1e5 * beta}, {"contention", 3e5 * beta}});
  check_bottleneck(linear, "links", 4e5 * beta);
  CHECK(linear["rate_cap"].is_null());
  CHECK(linear["most_loaded_rank"] == 2);
  CHECK(linear["busiest_link"]["bytes"] == 400'000);
  CHECK_CONTAINS(linear["busiest_link"]["link"], "node2");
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

TEST_CASE("a message's own rate is the bottleneck, until sharing makes its links slower still") {
  const std::string capped = "collective=broadcast algorithm=linear platform.software.mpi.network_rate=10GB/s ranks=";
  const Json two = explained_on_ideal(capped + "3 size=1MB");
  check_bottleneck(two, "rate_cap", 1e6 / 10e9);
  CHECK(two["rate_cap"]["rate_GBps"] == close_to(10));
  CHECK(two["rate_cap"]["link_rate_GBps"] == close_to(25));
  const Json four = explained_on_ideal(capped + "5 size=1MB");
  check_bottleneck(four, "links", 4e6 * beta);
  CHECK(four["rate_cap"].is_null());
  check_bottleneck(explained_on_ideal(capped + "3 size=4B"), "latency", alpha);
}

TEST_CASE("a channel that is slower than the links is the bottleneck, and no latency") {
  const std::string nccl =
      "collective=allreduce ranks=4 size=64MiB algorithm.channels=1 algorithm.protocol=simple algorithm=";
  const std::string rate = " platform.software.nccl.simple.channel_rate=";
  constexpr double ring_bytes = 1.5 * (64 << 20);
  constexpr double sending = 439.0 / 512;  // of the block's threads, since one step in 7 only receives
  check_bottleneck(explained_on_ideal(nccl + "nccl-ring" + rate + "5GB/s"), "rate_cap", ring_bytes / (sending * 5e9));
  check_bottleneck(explained_on_ideal(nccl + "nccl-ring" + rate + "50GB/s"), "links", ring_bytes * beta);
  CHECK(explained_on_ideal(nccl + "nccl-tree" + rate + "1GB/s")["bottleneck"]["cause"] == "rate_cap");
  // The hops within a node keep the network's pace, which is no cap of theirs.
  CHECK(cases_of("lessons/bus-bandwidth collective=broadcast algorithm=nccl-ring")[0]["explanations"][0]["bottleneck"]
                                                                                  ["cause"] == "links");
}

TEST_CASE("NVSHMEM's threads hold its puts, and the textbook line adds the copy that its formula lacks") {
  const std::string flat =
      "platform=perlmutter collective=broadcast algorithm=nvshmem-flat algorithm.scope=warp size=1MB "
      "platform.software.nvshmem.warp_rate=2GB/s platform.software.nvshmem.call_overhead=0s "
      "platform.software.nvshmem.send_overhead=1us platform.software.nvshmem.fence_overhead=5us nodes=";
  const Json node = cases_of(flat + "1")[0]["explanations"][0];
  constexpr double put = (1e6 + 8) / 2e9;
  check_bottleneck(node, "rate_cap", 3 * put);
  CHECK_CONTAINS(node["findings"]["rate_cap"], "the threads that put hold a transfer to 2 GB/s");
  CHECK(node["textbook"]["from_s"] == node["textbook"]["to_s"]);
  CHECK(node["textbook"]["left_out_s"] == close_to(1e-6 + 1e6 / 2e9 + 5e-6));

  // The proxy's puts do not wait for the threads, so four of the seven are as fast as the NIC.
  const Json two = cases_of(flat + "2 platform.bandwidth=20GB/s platform.efficiency=1")[0]["explanations"][0];
  const Json& textbook = two["textbook"];
  CHECK(textbook["to_s"].get<double>() - textbook["from_s"].get<double>() == close_to(7 * (put - put / 10)));
  CHECK_CONTAINS(two["findings"]["textbook"], "No one beta holds");
}

TEST_CASE("where the textbook misses, the line says by which term") {
  const Json linear = explained_on_ideal(
      "collective=broadcast algorithm=linear ranks=5 size=4B platform.software.mpi.send_overhead=10us");
  CHECK_CONTAINS(linear["findings"]["textbook"], "spend 42 us on latency and overhead, where the formula has 12 us");
}

TEST_CASE("the lower bound takes the latency that the library pays") {
  const std::string send = "collective=sendrecv algorithm=default ranks=2 size=25kB platform.software.";
  CHECK(explained_on_ideal(send + "delay_scale=0.5")["lower_bound_s"] == close_to(alpha / 2 + 25e3 * beta));
  CHECK(explained_on_ideal(send + "mpi.latency=0.5us")["lower_bound_s"] == close_to(0.5e-6 + 25e3 * beta));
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

#include <fmt/core.h>

#include <algorithm>

#include "algorithms/packed_trees/packing.hpp"
#include "core/random.hpp"
#include "run/lower_bound.hpp"
#include "schedule/formats/yaml_writer.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

constexpr double gibibyte = 1 << 30;

// Three links at 20 GB/s, and one at 10.
const std::string uneven_ring =
    "platform={base: ideal, bandwidth: 20GB/s, graph: {nodes: [{name: n, devices: 4}], links: [{between: [n.0, n.1]}, "
    "{between: [n.1, n.2]}, {between: [n.2, n.3]}, {between: [n.3, n.0], bandwidth: 10GB/s}]}} ranks=4 ";

Platform platform_of(const std::string& job) {
  const Request request = request_of(job + " collective=allgather count=1");
  return {*request.platform, request.job};
}

// For which the busiest link is busy in an allgather of 1 GiB.
double packing_time(const std::string& job, int trees_per_root) {
  const packed_trees::TreePacking packing =
      pack_trees(packed_trees::arcs_of(platform_of(job).machine(), Collective::allgather), trees_per_root);
  return std::ranges::max(packing.busy) * gibibyte / static_cast<double>(packing.trees.size());
}

double bound_on_links(const std::string& job, Collective collective) {
  const Platform platform = platform_of(job);
  const LowerBound bound = *lower_bound({collective, platform.ranks(), (1 << 28) / platform.ranks()}, platform, {});
  return (bound.bytes / bound.rate).value();
}

// A ring, so that it is connected, and as many chords; of five rates.
std::string random_graph(uint64_t seed) {
  const auto ranks = static_cast<int>(5 + mix(seed, 0) % 8);
  std::string links;
  for (int from = 0; from < ranks; ++from)
    for (int to = from + 1; to < ranks; ++to)
      if (const uint64_t draw = mix(seed, 100 * from + to);
          to == from + 1 || to - from == ranks - 1 || draw % ranks < 2)
        links += fmt::format("{{between: [n.{}, n.{}], bandwidth: {}GB/s}},", from, to, 10 * (1 + draw / 100 % 5));
  return fmt::format("platform={{base: ideal, graph: {{nodes: [{{name: n, devices: {0}}}], links: [{1}]}}}} ranks={0} ",
                     ranks, links);
}

}  // namespace

TEST_CASE("the packing meets the bound where that is known") {
  CHECK(packing_time(uneven_ring, 1) == close_to(0.75 * gibibyte / 30e9));
  CHECK(packing_time("platform=dgx1-v100 nodes=1", 6) == close_to(7.0 / 8 * gibibyte / 120e9));
  // A link that has all but failed is left alone, and the other three make a line.
  CHECK(packing_time(uneven_ring + "platform.faults=[{link: [n.3, n.0], speed: 0.000001}]", 2) ==
        close_to(0.75 * gibibyte / 20e9));
  if (!is_sanitized) CHECK(packing_time("platform=tpu-v5p nodes=16", 2) == close_to(63.0 / 64 * gibibyte / 540e9));
}

TEST_CASE("the bound finds the narrowest cut, wherever it lies") {
  // Two squares of fast links, joined by one slow one: half of the blocks cross it each way.
  const std::string bridged =
      "platform={base: ideal, graph: {nodes: [{name: n, devices: 8}], links: [{between: [n.0, n.1]}, {between: [n.1, "
      "n.2]}, {between: [n.2, n.3]}, {between: [n.3, n.0]}, {between: [n.4, n.5]}, {between: [n.5, n.6]}, {between: "
      "[n.6, n.7]}, {between: [n.7, n.4]}, {between: [n.0, n.4], bandwidth: 5GB/s}]}} ranks=8";
  // 12 blocks must enter a leaf of 4 nodes, through a sixteenth of their 4 links' rate.
  const std::string tapered = "platform.fabric={topology: fat-tree, nodes_per_leaf: 4, oversubscription: 16} ranks=16";
  for (const Collective collective : {Collective::allgather, Collective::reduce_scatter}) {
    CHECK(bound_on_links(bridged, collective) == close_to(0.5 * gibibyte / 5e9));
    CHECK(bound_on_links(tapered, collective) == close_to(0.75 * gibibyte / (4 * 25e9 / 16)));
  }
}

TEST_CASE("on random graphs the packing is within 5 % of the bound") {
  for (uint64_t seed = 0; seed < (is_sanitized ? 2 : 20); ++seed) {
    const std::string graph = random_graph(seed);
    INFO(graph);
    const double gap = packing_time(graph, 24) / bound_on_links(graph, Collective::allgather);
    CHECK(gap >= 1 - 1e-6);
    CHECK(gap <= 1.05);
  }
}

TEST_CASE("an allgather of 1 GiB replays within 1.2 times the bound, on healthy and on damaged machines") {
  if (is_sanitized) return;
  for (const std::string& job : std::vector<std::string>{
           uneven_ring, "platform=dgx1-v100 nodes=2 library=nccl", "platform=dgx-a100 nodes=2 library=nccl",
           "platform={base: mi300x, faults: [{link: node0.gpu0 > node0.gpu1, speed: 0.25}]} nodes=1 library=nccl",
           "platform={base: dgx-h100, faults: [{link: node1.nic2, speed: 0.5}]} nodes=2 library=nccl",
           "platform=dgx-h100 nodes=2 ranks=13 library=mpich"}) {
    INFO(job);
    const Result result = simulate(
        request_of(job + " collective=allgather algorithm=packed-trees size=1GiB buffers=in-place engine=fast"));
    CHECK(result.require_done().verified == true);
    const double gap = result.time->value() / bound_on_links(job, Collective::allgather);
    CHECK(gap >= 1);
    CHECK(gap <= 1.2);
  }
}

TEST_CASE("a reduce-scatter comes as near, and on a torus so does an allreduce") {
  if (is_sanitized) return;
  const std::string large = " library=nccl algorithm=packed-trees size=1GiB engine=fast collective=";
  const std::string nodes = "platform=dgx-a100 nodes=2";
  CHECK(time_of(nodes + large + "reduce-scatter") <= 1.2 * bound_on_links(nodes, Collective::reduce_scatter));
  const std::string torus = "platform={base: tpu-v5p, fabric.shape: 4x4} nodes=4";
  CHECK(time_of(torus + large + "allreduce") <= 1.2 * 2 * 15 / 16 * gibibyte / (4 * 90e9));
}

TEST_CASE("it is proved under every library, with several trees and slices, dead links and uneven nodes") {
  int proved = 0;
  for (const Json& result : results_of(
           "platform={base: dgx1-v100, faults: [{link: node0.gpu0 > node0.gpu3, dead: true}]} nodes=2 ranks_per_node=3 "
           "collective=[allgather, reduce-scatter, allreduce] algorithm={name: packed-trees, trees: 2, slices: 3} "
           "count=[5, 700001] library=[mpich, nccl, nvshmem] buffers=[in-place, out-of-place] engine=fast")) {
    CHECK_MESSAGE(result.value("verified", false), result.dump());
    ++proved;
  }
  CHECK(proved == 36);
}

TEST_CASE("it runs in a group of a program, and as a level of a hierarchical algorithm") {
  const std::string job = "platform=dgx-h100 nodes=2 ranks_per_node=3 library=nccl size=6MiB engine=fast ";
  const std::string alone = "platform=dgx-h100 ranks=3 library=nccl size=6MiB engine=fast ";
  CHECK(time_of(job + "steps=[{collective: allgather, algorithm: packed-trees, group: node}]") ==
        close_to(time_of(alone + "collective=allgather algorithm=packed-trees")));
  CHECK(result_of(job + "collective=allreduce algorithm={name: hierarchical, node: packed-trees, fabric: "
                        "packed-trees}")["verified"] == true);
}

TEST_CASE("the search is deterministic, and its settings repeat the run") {
  const std::string job =
      "platform=dgx1-v100 ranks=5 library=nccl collective=allreduce size=4MiB algorithm=packed-trees";
  const Json settings = result_of(job)["settings"];
  const std::string again = fmt::format("{} algorithm.trees={} algorithm.slices={}", job, settings["trees"].get<int>(),
                                        settings["slices"].get<int>());
  CHECK(schedule_yaml(prepare(request_of(job)).work->schedule) ==
        schedule_yaml(prepare(request_of(again)).work->schedule));
}

TEST_CASE("the result counts the thread blocks that keep the links busy") {
  // A block moves 20 GB/s, of which 55 % is counted on, so each direction of the link needs 4.
  const std::string pair =
      "platform={base: ideal, node: {devices: 2, bandwidth: 40GB/s}, software.nccl.simple.channel_rate: 20GB/s} "
      "nodes=1 "
      "library=nccl collective=allgather size=64MiB algorithm=";
  CHECK(result_of(pair + "packed-trees")["thread_blocks"] == 8);
  CHECK_FALSE(result_of(pair + "nccl").contains("thread_blocks"));
  CHECK_CONTAINS(refusal_of("collective=allgather algorithm=packed-trees ranks=1025 count=1"), "at most 1,024 ranks");
}

#include <fmt/core.h>

#include "core/yaml.hpp"
#include "libraries/nccl/caveat.hpp"
#include "libraries/nccl/schedules/paths.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// The machines here have no software costs, so that a long ring runs at the rate of its links.
double large_busbw(const std::string& platform, const std::string& job, const std::string& algorithm = "nccl-ring") {
  return result_of(
      fmt::format("platform={{base: ideal, node.gpu: hopper, bandwidth: 48GB/s, {}}} {} engine=fast "
                  "collective=allreduce algorithm={} algorithm.protocol=simple size=16GiB",
                  platform, job, algorithm))["busbw_GBps"];
}

// `text` for each of the nodes a, b and c, which stand for '@'.
std::string for_three_nodes(const std::string& text) {
  std::string all;
  for (const char node : {'a', 'b', 'c'}) {
    std::string own = text;
    std::ranges::replace(own, '@', node);
    all += own;
  }
  return all;
}

// `text` for each of 4 GPUs: {0} is its number, and {1} its pair's.
std::string for_four_gpus(const std::string& text) {
  std::string all;
  for (int gpu = 0; gpu < 4; ++gpu) all += fmt::format(fmt::runtime(text), gpu, gpu / 2);
  return all;
}

// Three nodes of 4 GPUs on a switch.
std::string switched_graph(const std::string& switches, const std::string& links_of_each) {
  return fmt::format("graph: {{nodes: [{}], switches: [nva, nvb, nvc, {}], links: [{}]}}",
                     for_three_nodes("{name: @, devices: 4}, "), switches,
                     for_three_nodes("{between: [@, nv@], bandwidth: 900GB/s}, " + links_of_each));
}

std::string dead_links(const std::vector<std::string>& links) {
  std::string text;
  for (const std::string& link : links) text += fmt::format("{{link: {}, dead: true}}, ", link);
  return "faults: [" + text + "]";
}

std::string caveat_for(const std::string& platform, int ranks) {
  return nccl_caveat(Platform(read_platform(parse_yaml("{" + platform + "}", {"platform"})), {.ranks = ranks}));
}

}  // namespace

TEST_CASE("on a graph, rings fill every NIC") {
  struct Case {
    std::string switches, links;
    int nics;
  };
  const std::string to_pcie = for_four_gpus("{{between: [@.{0}, p@{1}], bandwidth: 64GB/s}}, ");
  for (const Case& c : std::vector<Case>{
           {"leaf", "{between: [@, leaf]}, ", 4},
           {"leaf", "{between: [@.1, leaf]}, {between: [@.2, leaf]}, ", 2},
           {"leaf", "{between: [@.3, leaf]}, ", 1},
           {"x, y", "{between: [@, x]}, {between: [@, y]}, ", 8},
           {"r0, r1, r2, r3", for_four_gpus("{{between: [@.{0}, r{0}]}}, "), 4},
           {"leaf", for_four_gpus("{{between: [nv@, leaf]}}, "), 4},
           {"la, lb, lc, s0, s1, s2, s3", "{between: [@, l@]}, " + for_four_gpus("{{between: [l@, s{0}]}}, "), 4},
           {for_three_nodes("p@0, p@1, ") + "leaf", to_pcie + "{between: [p@0, leaf]}, {between: [p@1, leaf]}, ", 2},
           {for_three_nodes("p@0, p@1, " + for_four_gpus("n@{0}, ")) + "leaf",
            to_pcie + for_four_gpus("{{between: [p@{1}, n@{0}]}}, {{between: [n@{0}, leaf]}}, "), 4}})
    for (const char* job : {"nodes=2", "nodes=3"}) {
      INFO(c.links, std::string(job));
      CHECK(large_busbw(switched_graph(c.switches, c.links), job) == close_to(48 * c.nics, 0.02));
    }
}

TEST_CASE("a graph gives the times of the cluster that it lists") {
  const std::string cluster = "node: {devices: 4, nics: 4, bandwidth: 900GB/s, multicast: true}";
  const std::string graph = "node.multicast: true, " + switched_graph("leaf", "{between: [@, leaf]}, ");
  for (const char* algorithm : {"nccl-ring", "nccl-tree", "nccl-nvls-tree"})
    CHECK(large_busbw(graph, "nodes=3", algorithm) == close_to(large_busbw(cluster, "nodes=3", algorithm), 0.01));
}

TEST_CASE("each node of a graph has rings of its own, and the one with the fewest NICs sets their number") {
  CHECK(large_busbw("graph: {nodes: [{name: a, devices: 6}, {name: b, devices: 3}], switches: [nv, leaf], links: ["
                    "{between: [a, nv], bandwidth: 900GB/s}, {between: [b, b], bandwidth: 300GB/s}, "
                    "{between: [a, leaf]}, {between: [b, leaf]}]}",
                    "nodes=2") == close_to(3 * 48, 0.02));
}

TEST_CASE("an odd number of nodes fills the NICs of GPUs that have several") {
  CHECK(large_busbw("node: {devices: 4, nics: 16, bandwidth: 2000GB/s}", "nodes=3") == close_to(16 * 48, 0.02));
}

TEST_CASE("rings through a mesh of more than 8 GPUs follow its links") {
  std::string links;
  for (int i = 0; i < 12; ++i) links += fmt::format("{{between: [a.{}, a.{}], bandwidth: 75GB/s}}, ", i, (i + 5) % 12);
  CHECK(large_busbw("graph: {nodes: [{name: a, devices: 12}], links: [" + links + "]}", "nodes=1") ==
        close_to(2 * 75, 0.02));
}

TEST_CASE("a machine on which NCCL's paths may be missed has a caveat") {
  CHECK(caveat_for("base: dgx-h100", 16) == "");
  CHECK(caveat_for("bandwidth: 50GB/s, " + switched_graph("leaf", "{between: [@, leaf]}, "), 12) == "");
  CHECK_CONTAINS(caveat_for("bandwidth: 50GB/s, graph: {nodes: [{name: a, devices: 4}], switches: [x, y], "
                            "links: [{between: [a, x]}, {between: [a, y]}]}",
                            4),
                 "several equal ways lead from a.0 to a.1");
  CHECK_CONTAINS(
      caveat_for("bandwidth: 50GB/s, graph: {nodes: [a, b, c], links: [{between: [a, b], bandwidth: 450GB/s}, "
                 "{between: [b, c]}]}",
                 3),
      "GPUs of one computer");
  CHECK_CONTAINS(caveat_for("base: mi300x, node.devices: 16", 16), "a mesh of more than 8 GPUs");
}

TEST_CASE("rings and trees keep off a mesh's dead link") {
  for (const auto& mesh : {std::pair("dgx1-v100", 8), std::pair("perlmutter", 4), std::pair("mi300x", 8)})
    for (const int nodes : {1, 2}) {
      const std::string text = fmt::format("{{base: {}, {}}}", mesh.first, dead_links({"node0.gpu1 > node0.gpu2"}));
      const Machine machine = Platform(read_platform(parse_yaml(text, {"platform"})), {.nodes = nodes}).machine();
      const nccl::Search search(machine);
      const auto avoids = [](const std::vector<Rank>& ranks) {
        return std::ranges::adjacent_find(ranks, [](Rank a, Rank b) { return a * b == 2; }) == ranks.end();
      };
      INFO(text, " x ", nodes);
      for (nccl::Ring ring : nccl::rings(search, machine)) {
        ring.ranks.push_back(ring.ranks[0]);
        CHECK(avoids(ring.ranks));
      }
      const nccl::Paths chains = nccl::tree_paths(search, machine);
      for (const nccl::Path& chain : chains[0]) CHECK(avoids(chain.ranks));
    }
}

TEST_CASE("a mesh with dead links keeps the rings that its narrowest cut has room for") {
  const auto share_left = [](const std::string& platform, const std::vector<std::string>& links) {
    const std::string job = " nodes=1 collective=allgather algorithm=nccl size=1GiB engine=fast";
    return time_of("platform=" + platform + job) /
           time_of(fmt::format("platform={{base: {}, {}}}{}", platform, dead_links(links), job));
  };
  CHECK(share_left("dgx1-v100", {"node0.gpu5 > node0.gpu6"}) == close_to(4.0 / 6, 0.03));
  CHECK(share_left("dgx1-v100", {"node0.gpu0 > node0.gpu1"}) == close_to(5.0 / 6, 0.03));
  CHECK(share_left("dgx1-v100", {"node0.gpu0 > node0.gpu4", "node0.gpu1 > node0.gpu5"}) == close_to(2.0 / 6, 0.03));
  CHECK(share_left("perlmutter", {"node0.gpu2 > node0.gpu3"}) == close_to(2.0 / 3, 0.03));
}

TEST_CASE("a dead NIC costs one rail, however many nodes have one") {
  const std::string cluster = "node: {devices: 4, nics: 4, bandwidth: 900GB/s}, ";
  const double whole_tree = large_busbw(cluster, "nodes=3", "nccl-tree");
  for (const std::vector<std::string>& links :
       std::vector<std::vector<std::string>>{{"node0.nic0"},
                                             {"node1.nic3 > node1.pcie3"},
                                             {"node2.gpu1 > node2.pcie1"},
                                             {"node0.nic1", "node1.nic2", "node2.nic0"}}) {
    INFO(links[0]);
    CHECK(large_busbw(cluster + dead_links(links), "nodes=3") == close_to(3 * 48, 0.02));
    CHECK(large_busbw(cluster + dead_links(links), "nodes=3", "nccl-tree") == close_to(whole_tree * 3 / 4, 0.03));
  }
  CHECK(large_busbw(cluster + dead_links({"node1.nic0", "node1.nic2"}), "nodes=3") == close_to(2 * 48, 0.02));
  CHECK(large_busbw(cluster + dead_links({"node1.nic0"}), "nodes=2 ranks_per_node=1") == close_to(48, 0.02));
  CHECK(large_busbw(switched_graph("leaf", "{between: [@, leaf]}, ") + ", " + dead_links({"b.1 > leaf"}), "nodes=3") ==
        close_to(3 * 48, 0.02));
}

TEST_CASE("a GPU without its port on the switch rules out NVLS and LL128") {
  for (const Json& result :
       results_of("platform={base: dgx-h100, " + dead_links({"node0.gpu2 > node0.switch"}) +
                  "} nodes=[1, 2] library=nccl collective=allreduce size=[2MiB, 64MiB] engine=fast")) {
    CHECK(!result["selected"].get<std::string>().starts_with("nccl-nvls"));
    CHECK(result["settings"]["protocol"] != "ll128");
  }
}

TEST_CASE("every algorithm verifies on damaged nodes") {
  for (const std::string& job :
       {"platform={base: dgx-h100, " + dead_links({"node0.nic0", "node1.nic1", "node1.nic7"}) + "} ranks=11",
        "platform={base: perlmutter, " + dead_links({"node0.gpu0 > node0.gpu1", "node1.nic0"}) + "} ranks=[5, 8]"})
    for (const Json& result : results_of(job + " library=nccl algorithm=all size=300kB engine=fast "
                                               "collective=[allreduce, allgather, broadcast, alltoall]"))
      CHECK_MESSAGE(!result.contains("error"), job, result.dump());
}

#include <fmt/core.h>

#include "algorithms/registry.hpp"
#include "check/check.hpp"
#include "libraries/nccl/schedules/estimates.hpp"
#include "libraries/nccl/schedules/paths.hpp"
#include "platform/platform.hpp"
#include "run/load.hpp"
#include "support/problems.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::nccl;
using namespace collsim::test;

namespace {

const Algorithm& allreduce(const std::string& name) { return *find_algorithm(Collective::allreduce, name); }

Problem allreduce_on(const std::string& platform, int ranks, Bytes size = 1_MiB, const Settings& settings = {}) {
  Problem problem = problem_for(allreduce("nccl"), {Collective::allreduce, ranks, size / 4_B}, platform);
  problem.settings = settings;
  return problem;
}

Machine machine_of(const std::string& platform, int nodes, int gpus) {
  return Platform(read_platform(Value::scalar(platform)), {.nodes = nodes, .ranks_per_node = gpus}).machine();
}

std::string digits(const std::vector<Rank>& ranks, int per_node) {
  std::string text;
  for (const Rank rank : ranks) text += std::to_string(rank % per_node);
  return text;
}

}  // namespace

TEST_CASE("the search finds what NCCL's own finds") {
  struct Row {
    const char* platform;
    int nodes, gpus;
    const char* found;
  };
  for (const Row& row : {Row{"dgx-a100", 1, 8, "12 x 20/20, tree 20, 24 channels"},
                         Row{"dgx-a100", 4, 8, "8 x 24/24, tree 30, 16 channels"},
                         Row{"dgx-a100", 2, 4, "4 x 24/24, tree 48, 8 channels"},
                         Row{"dgx-h100", 1, 8, "12 x 30/30, tree 30, 24 channels, NVLS 8 x 40/60"},
                         Row{"dgx-h100", 1, 4, "12 x 30/30, tree 30, 24 channels, NVLS 4 x 60/60"},
                         Row{"dgx-h100", 4, 8, "8 x 48/48, tree 48 plain, 16 channels, NVLS 8 x 40/48"},
                         Row{"dgx-h100", 2, 4, "8 x 24/24, tree 48 plain, 16 channels, NVLS 4 x 48/48"},
                         Row{"dgx-h100", 2, 1, "2 x 24/24, tree 48 plain, 4 channels"},
                         Row{"dgx1-v100", 1, 8, "6 x 20/20, tree 20, 12 channels"},
                         Row{"dgx1-v100", 4, 8, "4 x 12/12, tree 20, 8 channels"},
                         Row{"perlmutter", 1, 4, "12 x 20/20, tree 20, 24 channels"},
                         Row{"perlmutter", 2, 4, "4 x 24/24, tree 48, 8 channels"},
                         Row{"alps", 1, 4, "12 x 30/30, tree 30, 24 channels"},
                         Row{"alps", 2, 4, "4 x 24/24, tree 48 plain, 8 channels"},
                         Row{"abci-v100", 2, 4, "2 x 10/10, tree 20, 4 channels"},
                         Row{"gb200-nvl72", 18, 4, "16 x 45/45, tree 45, 32 channels, NVLS 32 x 20/40"},
                         Row{"gb200-nvl72", 36, 4, "16 x 45.1/45.1, tree 45.1, 32 channels, NVLS 32 x 20/40"}}) {
    INFO(std::string(row.platform), " x ", row.nodes);
    const Search s(machine_of(row.platform, row.nodes, row.gpus));
    std::string found = fmt::format("{} x {}/{}, tree {}{}, {} channels", s.ring.paths, s.ring.intra, s.ring.inter,
                                    s.tree.intra, s.plain_tree ? " plain" : "", s.channels);
    if (s.nvls.paths > 0) found += fmt::format(", NVLS {} x {}/{}", s.nvls.paths, s.nvls.intra, s.nvls.inter);
    CHECK(found == row.found);
  }
}

TEST_CASE("rings on H100 nodes swap their paths on odd nodes, and so stay on one rail") {
  const Machine machine = machine_of("dgx-h100", 2, 8);
  const Ring ring = rings(Search(machine), machine)[0];
  CHECK(digits(ring.ranks, 8) == "0765432112345670");
  CHECK(ring.rails[7] == 1);
  CHECK(ring.rails[15] == 0);
}

TEST_CASE("rings through a mesh fill every link alike") {
  for (const auto& mesh : {std::pair("perlmutter", 4), std::pair("abci-v100", 4), std::pair("dgx1-v100", 8)}) {
    const int gpus = mesh.second;
    const Machine machine = machine_of(mesh.first, 1, gpus);
    std::map<std::pair<Rank, Rank>, int> paths;
    for (const Ring& ring : rings(Search(machine), machine))
      for (int i = 0; i < gpus; ++i) ++paths[{ring.ranks[i], ring.ranks[(i + 1) % gpus]}];
    for (const auto& link : paths)
      CHECK(gigabytes_per_second(25) * link.second == machine.node.pair_rates[link.first.first][link.first.second]);
  }
}

TEST_CASE("the two binary trees have NCCL's parents") {
  CHECK(NodeTree(8, false).parent == std::vector{-1, 2, 4, 2, 0, 6, 4, 6});
  CHECK(NodeTree(8, true).parent == std::vector{1, 3, 1, 7, 5, 3, 5, -1});
  CHECK(NodeTree(5, false).parent == std::vector{-1, 2, 4, 2, 0});
  CHECK(NodeTree(5, true).parent == std::vector{1, -1, 3, 0, 3});
}

TEST_CASE("the selector picks the winners that NCCL's own model prints, at the times that it prints") {
  const std::map<std::pair<std::string, int>, std::array<const char*, 5>> winners{
      {{"dgx-a100", 8},
       {"ring ll 15.0", "ring ll 35.9", "ring ll128 107.1", "ring simple 545.3", "ring simple 7885.4"}},
      {{"dgx-a100", 32},
       {"tree ll 35.3", "tree ll128 91.7", "tree ll128 205.1", "ring ll128 962.7", "ring simple 11435.0"}},
      {{"dgx-h100", 8},
       {"ring ll 15.0", "ring ll 28.0", "nvls simple 55.8", "nvls simple 271.7", "nvls simple 3972.6"}},
      {{"dgx-h100", 32},
       {"tree ll 35.3", "tree ll128 83.2", "nvls-tree simple 153.3", "nvls-tree simple 465.8", "ring simple 5813.6"}}};
  for (const auto& row : winners)
    for (size_t i = 0; i < 5; ++i) {
      const Bytes size = std::array{1_KiB, 1_MiB, 8_MiB, 64_MiB, 1_GiB}[i];
      const Plan plan = make_plan(allreduce("nccl"), allreduce_on(row.first.first, row.first.second, size));
      const std::string protocol = plan.problem.settings.word("protocol");
      const Method method{as::choice<Pattern>("").parse(Value::scalar(plan.algorithm->name)),
                          as::choice<Protocol>("").parse(Value::scalar(protocol))};
      const double time = estimate(method, plan.problem, Search(plan.problem.machine)) / microseconds(1);
      const std::string printed = row.second[i];
      CHECK(plan.algorithm->name.substr(5) + " " + protocol == printed.substr(0, printed.rfind(' ')));
      CHECK(std::abs(time - std::stod(printed.substr(printed.rfind(' ')))) < 0.1);
    }
}

TEST_CASE("small messages use fewer channels") {
  const auto channels = [](const char* name, const char* protocol, int ranks, Bytes size) {
    return make_plan(allreduce(name), allreduce_on("dgx-h100", ranks, size, {{"protocol", protocol}}))
        .problem.settings.number("channels");
  };
  CHECK(channels("nccl-ring", "ll", 8, 32_KiB) == 1);
  CHECK(channels("nccl-ring", "ll", 8, 64_KiB) == 2);
  CHECK(channels("nccl-ring", "ll", 8, 1_MiB) == 24);
  CHECK(channels("nccl-tree", "ll", 16, 16_KiB) == 4);
  CHECK(channels("nccl-tree", "ll128", 16, 256_KiB) == 16);
}

TEST_CASE("the chosen algorithm and its settings repeat the run") {
  const std::string base = "platform=dgx-h100 nodes=2 collective=allreduce ";
  for (const Json& chosen : results_of(base + "algorithm=nccl size=[1KiB, 300KiB, 64MiB]"))
    CHECK(chosen["time_s"] ==
          time_of(base + fmt::format("size={} algorithm.name={} algorithm={}", chosen["size_bytes"].dump(),
                                     chosen["selected"].dump(), chosen["settings"].dump(1))));
}

TEST_CASE("every algorithm verifies on meshes, partly used nodes and NVLink domains, slice by slice") {
  for (const char* job : {"platform=perlmutter ranks=[4, 7]", "platform=dgx1-v100 ranks=[5, 16]",
                          "platform=dgx-a100 nodes=3 ranks_per_node=[1, 3]", "platform=gb200-nvl72 ranks=9",
                          "platform=dgx-h100 ranks=[2, 11]"})
    for (const Json& result : results_of(
             std::string(job) + " library=nccl algorithm=all size=1300kB engine=fast buffers=[in-place, out-of-place] "
                                "collective=[allreduce, allgather, reduce-scatter, broadcast, reduce, alltoall]"))
      CHECK_MESSAGE(!result.contains("error"), job, result.dump());
}

TEST_CASE("on the ideal machine, one channel takes its textbook time") {
  const std::string base = "platform=ideal ranks=8 algorithm.channels=1 algorithm.protocol=simple ";
  const double alpha = 2e-6;
  const double beta = 1 / 25e9;
  CHECK(time_of(base + "collective=allreduce algorithm=nccl-ring size=64KiB") == close_to(14 * (alpha + 8192 * beta)));
  CHECK(time_of(base + "collective=allgather algorithm=nccl-ring size=64KiB") == close_to(7 * (alpha + 8192 * beta)));
  CHECK(time_of(base + "collective=broadcast algorithm=nccl-ring size=64MiB") ==
        close_to(7 * alpha + (8 + 128 - 2) * 524288 * beta));
  CHECK(time_of(base + "collective=alltoall algorithm=nccl-p2p size=8MiB") == close_to(alpha + 7 * 1048576 * beta));
  CHECK(time_of(base + "collective=sendrecv algorithm=nccl-p2p size=8MiB") == close_to(alpha + 8 * 1048576 * beta));
  CHECK(time_of("ranks=16 collective=allreduce algorithm=nccl-tree algorithm.protocol=simple size=8GiB") ==
        close_to(2 * 0x1p33 * beta, 0.01));
}

TEST_CASE("LL doubles the bytes on the wire, and LL128 adds 8 to every 120") {
  const auto time = [](const std::string& protocol) {
    return time_of(
        "ranks=2 platform.base=ideal platform.latency=0us collective=broadcast size=60MiB algorithm=nccl-ring "
        "algorithm.protocol=" +
        protocol);
  };
  CHECK(time("ll") == close_to(2 * time("simple")));
  CHECK(time("ll128") == close_to(128.0 / 120 * time("simple")));
}

TEST_CASE("under NVLS each port carries the size and an eighth more") {
  const Json result = result_of(
      "platform=dgx-h100 platform.node.efficiency=0.824 nodes=1 collective=allreduce algorithm=nccl-nvls size=8GiB "
      "platform.software.nccl.nvls.efficiency=1");
  CHECK(result["busiest_links"][0]["bytes"] == close_to(0x1p33 * 9 / 8));
  CHECK(result["time_s"] == close_to(0x1p33 * 9 / 8 / (450e9 * 0.824), 0.01));
}

TEST_CASE("on two nodes limited by the NIC, the tree takes half of the ring's time") {
  const std::string base =
      "platform=dgx-h100 platform.bandwidth=10Gb/s nodes=2 collective=allreduce size=1GB algorithm.protocol=simple ";
  CHECK(time_of(base + "algorithm=nccl-tree") / time_of(base + "algorithm=nccl-ring") == close_to(16.0 / 30, 0.03));
}

TEST_CASE("each of the two trees carries half of the data") {
  const Traffic traffic = count_traffic(make_plan(allreduce("nccl-tree"), allreduce_on("ideal", 8, 64_MiB)).schedule());
  CHECK(traffic.at({4, 0}).bytes == 32_MiB);  // only in the first tree
  CHECK(traffic.at({3, 7}).bytes == 32_MiB);  // only in the second
}

TEST_CASE("with PXN, each NIC sends to all the other nodes' GPUs, and on its own rail") {
  const Json result = result_of("platform=dgx-h100 nodes=3 collective=alltoall algorithm=nccl count=1M dtype=int8");
  CHECK(result["busiest_links"][0]["bytes"] == (24 - 8) << 20);
}

TEST_CASE("a stream sends what its slices send, and is within 3 % of their time") {
  for (const char* job : {"platform=dgx-h100 nodes=1", "platform=dgx-h100 nodes=2", "platform=dgx-a100 nodes=3",
                          "platform=perlmutter nodes=3"})
    for (const char* algorithm :
         {"allreduce algorithm=nccl-ring", "allreduce algorithm=nccl-tree", "broadcast algorithm=nccl-ring"}) {
      const Json results =
          results_of(fmt::format("{} collective={} engine=fast size=[8B, 1KiB, 96KiB, 1MiB, 5MB, 32MiB, 256MiB] "
                                 "algorithm.replay=[stream, chunks]",
                                 job, algorithm));
      for (size_t i = 0; i < results.size(); i += 2) {
        INFO(std::string(job), " ", std::string(algorithm), " ", results[i]["swept"].dump());
        CHECK(results[i]["time_s"] == close_to(results[i + 1]["time_s"], 0.03));
        CHECK(results[i]["traffic"] == results[i + 1]["traffic"]);
      }
    }
}

TEST_CASE("an alltoall whose sends take turns is within 3 % of its chunks, on healthy and on uneven machines") {
  for (const char* job :
       {"ranks=80", "ranks=77", "ranks=80 arrival.late_rank=3 arrival.by=50us", "ranks=80 platform.placement=random",
        "ranks=80 platform.fabric.oversubscription=4", "ranks=80 platform.faults=[{link: node1.nic0, speed: 0.5}]"}) {
    const Json results = results_of(
        fmt::format("platform=dgx-h100 platform.fabric.nodes_per_leaf=4 {} collective=alltoall algorithm=nccl-p2p "
                    "algorithm.channels=4 engine=fast size=[8KiB, 4MiB, 1GiB] algorithm.replay=[stream, chunks]",
                    job));
    for (size_t i = 0; i < results.size(); i += 2) {
      INFO(std::string(job), " ", results[i]["swept"].dump());
      CHECK(results[i]["verified"] == true);
      CHECK(results[i]["time_s"] == close_to(results[i + 1]["time_s"], 0.03));
      CHECK(results[i]["traffic"] == results[i + 1]["traffic"]);
    }
  }
}

TEST_CASE("a stream's operations do not grow with the size, and grow linearly with the GPUs") {
  for (const char* name : {"nccl-ring", "nccl-tree"}) {
    const auto operations = [&](int ranks, Bytes size) {
      const Problem problem = allreduce_on("dgx-h100", ranks, size, {{"protocol", "simple"}});
      return static_cast<double>(make_plan(allreduce(name), problem).schedule().operations.size());
    };
    CHECK(operations(64, 256_MiB) == operations(64, 8_GiB));
    CHECK(operations(512, 8_GiB) == close_to(8 * operations(64, 8_GiB), 0.02));
  }
}

namespace {

// `costs` holds keys under software.nccl. The network takes 2 us and 25 GB/s, and a node's links 400 GB/s at once.
double time_with(const std::string& run, const std::vector<std::string>& costs, int gpus_a_node = 1) {
  std::string keys =
      fmt::format("platform=ideal platform.node.devices={} platform.node.bandwidth=400GB/s library=nccl engine=fast {}",
                  gpus_a_node, run);
  for (const std::string& cost : costs) keys += " platform.software.nccl." + cost;
  return time_of(keys);
}

std::string on_one_ring(const std::string& collective, int ranks, const std::string& protocol,
                        const std::string& size) {
  return fmt::format("collective={} ranks={} algorithm=nccl-ring algorithm.channels=1 algorithm.protocol={} size={}",
                     collective, ranks, protocol, size);
}

}  // namespace

TEST_CASE("the host launches the next kernel while this one runs") {
  const std::vector<std::string> costs{"call_overhead=5us", "launch_time=10us", "launch_time_per_channel=1us",
                                       "gpus_per_thread=4"};
  const std::string run = "collective=broadcast ranks=2 algorithm=nccl-ring algorithm.protocol=simple ";
  CHECK(time_with(run + "algorithm.channels=2 size=64KiB iterations=10", costs) == close_to(4 * (10e-6 + 2 * 1e-6)));
  CHECK(time_with(run + "algorithm.channels=1 size=8MiB", costs) == close_to(5e-6 + 2e-6 + 0x1p23 / 25e9));
}

TEST_CASE("a NIC spends time on each message, and more on one beyond the eager limit") {
  CHECK(time_with(on_one_ring("broadcast", 2, "simple", "4MiB"), {"message_overhead=1us"}) ==
        close_to(2e-6 + 8 * 1e-6 + 0x1p22 / 25e9));
  const std::vector<std::string> costs{"eager_limit=4KiB", "rendezvous_latency=3us", "rendezvous_gap=10us"};
  CHECK(time_with(on_one_ring("broadcast", 2, "ll", "2KiB"), costs) == close_to(2e-6 + 4096 / 25e9));
  CHECK(time_with(on_one_ring("broadcast", 2, "ll", "128KiB"), costs) == close_to(2e-6 + 3e-6 + 4 * 10e-6));
  CHECK(time_with(on_one_ring("broadcast", 2, "ll", "128KiB"), {"ll.network_rate=1GB/s"}) ==
        close_to(2e-6 + 0x1p17 / 1e9));
}

TEST_CASE("a block fills the next buffer while the NIC sends the last") {
  CHECK(time_with(on_one_ring("broadcast", 2, "simple", "4MiB"),
                  {"simple.channel_rate=10GB/s", "simple.slice_overhead=1us"}) ==
        close_to(8 * (1e-6 + 0x1p19 / 10e9) + 0x1p19 / 25e9 + 2e-6));
}

TEST_CASE("within a node, each slice of Simple and each batch of LL holds up its channel") {
  CHECK(time_with(on_one_ring("broadcast", 2, "simple", "4MiB"), {"simple.slice_overhead=3us"}, 2) ==
        close_to(8 * 3e-6 + 0x1p22 / 400e9));
  CHECK(time_with(on_one_ring("broadcast", 2, "ll", "10KiB"), {"ll.node_latency=1us"}, 2) ==
        close_to(3 * 1e-6 + 2 * 10240 / 400e9));
}

TEST_CASE("LL passes through a node a batch behind, and over the network as a whole") {
  CHECK(time_with(on_one_ring("broadcast", 8, "ll", "32KiB"), {"ll.channel_rate=1GB/s"}, 4) ==
        close_to(6 * 4096 / 1e9 + 32768 / 1e9 + 2e-6));
}

TEST_CASE("a ring's block also spends a step on only receiving, and ends with that copy") {
  CHECK(time_with(on_one_ring("allgather", 2, "simple", "2MiB"), {"simple.channel_rate=10GB/s"}, 2) ==
        close_to(0x1p20 / 5e9 + 0x1p20 / 10e9));
}

TEST_CASE("under LL, one block alone goes round twice, but the next call follows a lap behind") {
  const std::string run = on_one_ring("allreduce", 8, "ll", "8B");
  const double hop = 2e-6 + 16 / 25e9;
  CHECK(time_with(run, {}) == close_to(14 * hop));
  CHECK(time_with(run + " iterations=10", {}) == close_to((14 + 9 * 8) * hop / 10, 1e-3));
}

TEST_CASE("a send takes an eighth of the channels among 8 GPUs, until its parts pass 16 MiB") {
  const double chunk = 0x1p19 / 1e9;
  for (const char* size : {"64MiB", "128MiB"})
    CHECK(time_with(std::string("collective=sendrecv ranks=8 platform.node.gpu=hopper size=") + size,
                    {"simple.channel_rate=1GB/s", "send_overhead=5us"}, 8) == close_to(32 * (5e-6 + chunk) + chunk));
}

TEST_CASE("a rank copies its own block before it sends the others") {
  CHECK(time_with("collective=alltoall ranks=2 size=2MiB platform.copy_rate=10GB/s", {}) ==
        close_to(0x1p20 / 10e9 + 2e-6 + 0x1p20 / 25e9));
}

TEST_CASE("NVLS first stages a slice for each head") {
  const auto time = [](const char* rate) {
    return time_with(
        "collective=allgather ranks=8 algorithm=nccl-nvls algorithm.channels=1 size=64KiB "
        "platform.node.multicast=true platform.node.gpu=hopper",
        {std::string("simple.channel_rate=") + rate}, 8);
  };
  CHECK(time("1GB/s") - time("2GB/s") == close_to(8 * 8192 / 2e9));
}

TEST_CASE("without crossing NICs, Alps's rings take the way between sockets, which holds up LL") {
  const Search search(machine_of("alps", 2, 4), {.cross_nic = false});
  CHECK(search.ring.paths == 12);
  CHECK(search.ring.inter == 6);
  CHECK(time_of("platform=alps platform.software.nccl.cross_nic=false platform.software.nccl.far_nic_gap=10ms " +
                on_one_ring("allreduce", 8, "ll", "8KiB")) == close_to(14 * 10e-3, 0.01));
}

TEST_CASE("an older NCCL chooses by its own constants, and lacks the later algorithms") {
  const auto selected = [](const std::string& run, const std::string& version) {
    return result_of(run + " library=nccl size=1KiB platform.software.nccl.version=" + version)["selected"];
  };
  // On two nodes of four, 2.8 puts the ring at 14.6 us and the tree at 17.5; 2.30 puts them at 24.0 and 20.4.
  CHECK(selected("platform=abci-v100 nodes=2 collective=allreduce", "2.8.4") == "nccl-ring");
  CHECK(selected("platform=abci-v100 nodes=2 collective=allreduce", "2.30") == "nccl-tree");
  const std::string lone_gpus = "platform=dgx-h100 nodes=16 ranks_per_node=1 collective=allgather";
  CHECK(selected(lone_gpus, "2.23") == "nccl-pat");
  CHECK(selected(lone_gpus, "2.22") == "nccl-ring");
  CHECK_CONTAINS(error_of([&] { selected(lone_gpus, "3.1"); }), "a version of NCCL 2");
}

TEST_CASE("a small alltoall takes at least the proxy's time for each peer across the network") {
  const std::string call = "platform=dgx-h100 library=nccl collective=alltoall size=1KiB platform.software.nccl.";
  // 3 other nodes of 8 GPUs.
  const double slow = time_of(call + "proxy_time_per_peer=100us nodes=4");
  CHECK(slow >= 24 * 100e-6);
  CHECK(slow == close_to(24 * 100e-6, 0.02));
  CHECK(time_of(call + "proxy_time_per_peer=100us nodes=1") < 100e-6);
  CHECK(time_of(call + "launch_time_per_peer=100us nodes=1") == close_to(7 * 100e-6, 0.03));
}

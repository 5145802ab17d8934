#include "platform/platform.hpp"

#include <fmt/core.h>

#include <numeric>
#include <set>

#include "core/files.hpp"
#include "core/yaml.hpp"
#include "engine/replay.hpp"
#include "schedule/builder.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

using Pairs = std::vector<std::pair<Rank, Rank>>;
using Numbers = std::vector<int>;

Platform grown(const std::string& keys, const JobSize& job, uint64_t seed = 0) {
  return {read_platform(parse_yaml("{" + keys + "}", {"test"})), job, seed};
}

// Sends 1 GB for each pair, all at once, on SimGrid. Returns when each rank is done, in seconds.
std::vector<double> finishes(const Platform& platform, const Pairs& pairs) {
  const Schedule schedule = build_schedule({Collective::sendrecv, platform.ranks(), 250'000'000}, [&](Builder& b) {
    for (const auto& pair : pairs) b.copy(b.input(pair.first), b.output(pair.second));
  });
  std::vector<double> times;
  for (const Seconds finish :
       replay(schedule, platform, costs_of(schedule, platform), {}, EngineKind::simgrid).timeline.finish)
    times.push_back(finish.value());
  return times;
}

// Of all the pairs together, in GB/s.
double throughput(const Platform& platform, const Pairs& pairs) {
  return static_cast<double>(pairs.size()) / std::ranges::max(finishes(platform, pairs));
}

// Overheads of microseconds blur transfers of milliseconds by less than this.
doctest::Approx about(double expected) { return close_to(expected, 2e-3); }

Pairs shifted(int senders, int by) {
  Pairs pairs;
  for (Rank rank = 0; rank < senders; ++rank) pairs.emplace_back(rank, rank + by);
  return pairs;
}

Route route_of(const Platform& platform, Rank from, Rank to, int rail = any_rail) {
  Route route;
  platform.route(from, to, rail, route);
  return route;
}

// The parts that a route passes, between its two devices.
std::string stops(const Platform& platform, Rank from, Rank to, int rail = any_rail) {
  std::vector<std::string> names;
  for (const ResourceId link : route_of(platform, from, to, rail).resources)
    names.push_back(platform.network().link(link).to);
  names.pop_back();
  return join(names, " ");
}

double bisection(const Platform& platform) { return bisection_bandwidth(platform)->value() / 1e9; }

Numbers slots(const Platform& platform, int Slot::*level) {
  Numbers numbers;
  for (const Slot& slot : platform.machine().slots) numbers.push_back(slot.*level);
  return numbers;
}

// What is wrong with the first route that is not a chain of live links from its source to its target.
std::string first_broken_route(const Platform& platform, int rail) {
  const Network& network = platform.network();
  std::vector<Link> links;
  for (ResourceId id = 0; id < platform.link_count(); ++id) {
    links.push_back(network.link(id));
    if (links.back().capacity != platform.capacities()[id]) return network.link_name(id) + " has two capacities";
  }
  for (Rank from = 0; from < platform.ranks(); ++from)
    for (Rank to = from % 3; to < platform.ranks(); to += 3) {
      if (from == to) continue;
      const Route route = route_of(platform, from, to, rail);
      std::string at = network.device_name(platform.device(from));
      Seconds latency;
      int tier = 0;
      for (const ResourceId id : route.resources) {
        const Link& link = links.at(id);
        if (link.from != at || link.is_dead) return fmt::format("{} to {} breaks at {}", from, to, at);
        at = link.to;
        latency += link.latency;
        tier = std::max(tier, link.tier);
      }
      if (at != network.device_name(platform.device(to)) || tier != route.tier ||
          std::abs((latency - route.latency).value()) > 1e-15)
        return fmt::format("{} to {} has the wrong end, tier or latency", from, to);
    }
  return "";
}

const std::string plain_keys = "base: ideal, bandwidth: 1GB/s, latency: 0us, ";
const std::string tree = plain_keys + "fabric: {topology: fat-tree, nodes_per_leaf: 8}, ";
const std::string two_groups = R"(graph: {
    nodes: [{name: small, devices: 4}, {name: big, devices: 6}], switches: [hub], links: [
      {between: [small, small], bandwidth: 50GB/s, tier: mesh},
      {between: [big, hub], bandwidth: 20GB/s, tier: switch},
      {between: [small.0, hub], bandwidth: 2GB/s, tier: bridge}]})";

}  // namespace

TEST_CASE("every route is a chain of links from its source to its target") {
  std::vector<std::pair<std::string, int>> machines{
      {"base: dgx-a100, pxn: true, fabric: {nodes_per_leaf: 2, nodes_per_group: 4, core_oversubscription: 3}", 7},
      {"base: alps, fabric: {nodes_per_leaf: 1, nodes_per_group: 4}", 11},
      {"base: alps, fabric: {nodes_per_leaf: 2, nodes_per_group: 2}", 7},
      {"base: gb200-nvl72, node.domain: 2, dcn: {bandwidth: 1GB/s, latency: 9us, nodes_per_pod: 3}", 7},
      {"base: tpu-v5p, fabric: {shape: 4x3x2, wrap_multiple: 1}", 11},
      {"base: perlmutter, fabric: {topology: torus, shape: 5x2}", 10},
      {"base: dgx-h100, node.wiring: pcie", 2},
      {"base: dgx1-v100, faults: [{link: node0.gpu0 > node0.gpu1, dead: true}, {link: node1.nic2, dead: true}]", 2},
      {"base: tpu-v5p, faults: [{link: node0.dev0 > node0.dev1, dead: true}]", 16},
      {two_groups, 2}};
  for (const std::string& name : builtin_names("platform")) machines.emplace_back("base: " + name, 3);
  for (const auto& machine : machines)
    for (const std::string routing : {"spread", "hash"}) {
      const Platform platform = grown(machine.first + ", routing: " + routing, {.nodes = machine.second});
      INFO(machine.first, " ", routing);
      CHECK(first_broken_route(platform, any_rail) == "");
      CHECK(first_broken_route(platform, 1) == "");
    }
}

TEST_CASE("a 4:1 oversubscribed tree gives a quarter across its bisection") {
  const Platform full = grown(tree, {.nodes = 16});
  const Platform thin = grown(tree + "fabric.oversubscription: '4:1'", {.nodes = 16});
  CHECK(throughput(full, shifted(8, 8)) == close_to(8));
  CHECK(throughput(thin, shifted(8, 8)) == close_to(2));
  CHECK(throughput(thin, shifted(4, 4)) == close_to(4));
  CHECK(bisection(full) == close_to(8));
  CHECK(bisection(thin) == close_to(2));
}

TEST_CASE("the bisection of an odd number of nodes does not cut through one") {
  CHECK(bisection(grown("base: dgx-h100, efficiency: 1", {.nodes = 3})) == close_to(8 * 50));
}

TEST_CASE("the ratios of a three-level tree multiply") {
  const Platform platform =
      grown(tree + "fabric.nodes_per_group: 16, fabric.oversubscription: 2, fabric.core_oversubscription: 4", {32});
  CHECK(throughput(platform, shifted(8, 8)) == close_to(4));
  CHECK(throughput(platform, shifted(16, 16)) == close_to(2));
  CHECK(bisection(platform) == close_to(2));
}

TEST_CASE("hashed flows collide, as the seed and the rail decide") {
  std::set<int> worst_collisions;
  for (uint64_t seed = 0; seed < 6; ++seed) {
    const Platform platform = grown(tree + "routing: hash", {.nodes = 16}, seed);
    std::map<std::string, int> flows_by_spine;
    int worst = 0;
    for (Rank rank = 0; rank < 8; ++rank) worst = std::max(worst, ++flows_by_spine[stops(platform, rank, rank + 8)]);
    CHECK(throughput(platform, shifted(8, 8)) == close_to(8.0 / worst));
    worst_collisions.insert(worst);
  }
  CHECK(worst_collisions.size() > 1);

  const Platform gpus = grown("base: marenostrum5, routing: hash", {.nodes = 32});
  std::set<std::string> spines;
  for (int rail = 0; rail < 4; ++rail) {
    const std::string way = stops(gpus, 0, 127, rail);
    spines.insert(way.substr(way.find("spine"), 7));
  }
  CHECK(spines.size() > 1);
}

TEST_CASE("a Perlmutter GPU gets 300 GB/s nominal only by using all three peers") {
  const Platform platform = grown("base: perlmutter, node.efficiency: 1", {.nodes = 1});
  CHECK(throughput(platform, {{0, 1}}) == about(100));
  CHECK(throughput(platform, {{0, 1}, {0, 2}}) == about(200));
  CHECK(throughput(platform, {{0, 1}, {0, 2}, {0, 3}}) == about(300));
}

TEST_CASE("behind a switch, one peer gets a GPU's whole port") {
  const Platform platform = grown("base: dgx-a100, node.efficiency: 1", {.nodes = 1});
  CHECK(throughput(platform, {{0, 1}}) == close_to(300, 5e-3));
  CHECK(throughput(platform, {{0, 1}, {0, 2}, {0, 3}}) == about(300));
  CHECK(stops(platform, 0, 5) == "node0.switch");
}

TEST_CASE("a DCN hop is shared by the chips of a host") {
  const std::string slices = "base: tpu-v5p, fabric.shape: 2x2x2";
  const Platform platform = grown(slices, {.nodes = 4});
  CHECK(throughput(platform, {{0, 8}}) == about(15));  // its own PCIe link
  CHECK(throughput(platform, shifted(4, 8)) == about(25));
  CHECK(throughput(platform, shifted(8, 8)) == about(50));
  CHECK(throughput(grown(slices + ", dcn.oversubscription: 5", {.nodes = 4}), shifted(8, 8)) == about(10));
  CHECK(platform.network().tiers() == std::vector<std::string>{"ici", "dcn"});
  CHECK(platform.machine().slots[13].pod == 1);
  CHECK(platform.machine().slots[13].position == 5);
}

TEST_CASE("a slice takes the squarest shape, and closes only in whole cubes") {
  const Platform cubes = grown("base: tpu-v5p, dcn.pods: 2", {.ranks = 256});
  CHECK(cubes.machine().torus == Numbers{8, 4, 4});
  CHECK(route_of(cubes, 0, 127).resources.size() == 3);
  const Platform small = grown("base: tpu-v5p", {.ranks = 32});
  CHECK(small.machine().torus == Numbers{4, 4, 2});
  CHECK(route_of(small, 0, 31).latency.value() == close_to(7e-6));
  CHECK(bisection(small) == close_to(8 * 90));
  CHECK(bisection(grown("base: tpu-v5p", {.ranks = 64})) == close_to(2 * 16 * 90));
}

TEST_CASE("a dragonfly's groups share their global links") {
  const std::string dragonfly =
      plain_keys + "fabric: {topology: dragonfly, nodes_per_leaf: 2, nodes_per_group: 8, core_oversubscription: 2}";
  CHECK(throughput(grown(dragonfly, {.nodes = 24}), shifted(8, 8)) == close_to(4));
  // Minimal routes have only the half of those links that lead straight to the other group.
  const Platform hashed = grown(dragonfly + ", fabric.oversubscription: 0.1, routing: hash", {.nodes = 40});
  CHECK(throughput(hashed, shifted(8, 8)) == close_to(1));
}

TEST_CASE("two GPUs share a NIC, and ranks on a CPU node share its memory") {
  const Platform dgx1 = grown("base: dgx1-v100, efficiency: 1", {.nodes = 2});
  CHECK(throughput(dgx1, {{0, 8}, {1, 9}}) == about(12.5));
  CHECK(throughput(dgx1, {{0, 8}, {2, 10}}) == about(25));

  const Platform cpus = grown("base: cpu-infiniband", {.nodes = 2, .ranks_per_node = 32});
  CHECK(throughput(cpus, {{0, 1}}) == about(12));
  CHECK(throughput(cpus, shifted(16, 16)) == about(142));
  CHECK(throughput(cpus, shifted(32, 32)) == about(23.5));
  CHECK(grown("base: cpu-ethernet", {.ranks = 5}).nodes() == 5);
}

TEST_CASE("a rail names the NIC at both ends, and far GPUs relay over NVLink") {
  const Platform platform = grown("base: dgx-h100", {.nodes = 2});
  CHECK(stops(platform, 0, 11) == "node0.pcie0 node0.nic0 leaf0 spines leaf3 node1.nic3 node1.pcie3");
  const std::string relayed = "node0.switch node0.gpu3 node0.pcie3 node0.nic3 leaf3 node1.nic3 node1.pcie3";
  CHECK(stops(platform, 0, 11, 3) == relayed);
  CHECK(stops(platform, 0, 12, 3) == relayed + " node1.gpu3 node1.switch");
  CHECK(stops(grown("base: dgx-h100, pxn: true", {.nodes = 2}), 0, 11) == relayed);
  CHECK(stops(grown("base: dgx-a100", {.nodes = 2}), 0, 8, 1) == "node0.pcie0 node0.nic1 leaf1 node1.nic1 node1.pcie0");
}

TEST_CASE("an NVLink domain spans the nodes of a rack") {
  const Platform platform = grown("base: gb200-nvl72", {.nodes = 19});
  CHECK(stops(platform, 0, 71) == "domain0.switch");
  CHECK(platform.network().tiers()[route_of(platform, 0, 72).tier] == "infiniband");
  CHECK(platform.machine().groups_by(&Slot::domain)[0].size() == 72);
}

TEST_CASE("algorithms see the node as its makers describe it") {
  const NodeOutline a100 = grown("base: dgx-a100", {.nodes = 1}).machine().node;
  CHECK((a100.gpu == Gpu::ampere && a100.cpu == Cpu::amd && !a100.nics_on_cpu && !a100.multicast));
  CHECK(a100.port_rate == gigabytes_per_second(300));
  CHECK(a100.nic_rate == gigabytes_per_second(25));
  CHECK(a100.nearest_nics[5] == Numbers{4, 5});
  const NodeOutline abci = grown("base: abci-v100", {.nodes = 1}).machine().node;
  CHECK((abci.nics_on_cpu && abci.port_rate == Rate()));
  CHECK(abci.pair_rates[1][3] == gigabytes_per_second(50));
  CHECK(abci.nearest_nics == std::vector<Numbers>{{0}, {0}, {1}, {1}});
}

TEST_CASE("a DGX-1 has single, double and missing links") {
  const Platform platform = grown("base: dgx1-v100, node.efficiency: 1", {.nodes = 1});
  for (const std::vector<Rate>& row : platform.machine().node.pair_rates)
    CHECK(std::accumulate(row.begin(), row.end(), Rate()) == gigabytes_per_second(6 * 25));
  CHECK(throughput(platform, {{0, 1}}) == about(25));
  CHECK(throughput(platform, {{0, 3}}) == about(50));
  CHECK(stops(platform, 0, 7) == "node0.gpu4");
  CHECK(throughput(platform, {{0, 7}}) == about(50));
}

TEST_CASE("groups of 4 and 6 devices with different links can be described and run") {
  const Platform platform = grown(two_groups, {});
  CHECK(slots(platform, &Slot::node) == Numbers{0, 0, 0, 0, 1, 1, 1, 1, 1, 1});
  CHECK(stops(platform, 3, 9) == "small.0 hub");
  CHECK(throughput(platform, {{0, 1}, {0, 2}, {0, 3}}) == close_to(150));
  CHECK(throughput(platform, {{4, 5}, {4, 6}}) == close_to(20));
  CHECK(throughput(platform, {{1, 4}, {2, 5}}) == close_to(2));
  CHECK(grown(two_groups, {.nodes = 2, .ranks = 6}).machine().groups_by(&Slot::node)[1].size() == 3);

  const Json result =
      result_of("platform={" + two_groups + "} ranks=10 collective=sendrecv algorithm=direct size=1000");
  CHECK(result["bytes_by_tier"] == Json{{"mesh", 3000}, {"switch", 5000}, {"bridge", 2000}});
  CHECK(result["busiest_links"][0]["link"] == "small.0 > hub");
}

TEST_CASE("two flows over one link take half each, although their routes' latencies differ") {
  const Platform platform = grown(plain_keys + R"(graph: {nodes: [near, far, x, y], switches: [in, out], links: [
      {between: [near, in], latency: 1ms}, {between: [far, in], latency: 4ms},
      {between: [in, out]}, {between: [out, x]}, {between: [out, y]}]})",
                                  {});
  // The near one has the link alone for its first 3 ms, and the far one for its last.
  const std::vector<double> times = finishes(platform, {{0, 2}, {1, 3}});
  CHECK(times[2] == close_to(0.004 + 2 * 0.997));
  CHECK(times[3] == close_to(2.001));
}

TEST_CASE("ranks are placed in blocks, round robin, at random or as listed") {
  const auto placed = [](const std::string& keys, uint64_t seed = 0) {
    return grown("base: perlmutter, " + keys, {.ranks = 8}, seed);
  };
  CHECK(slots(placed("placement: block"), &Slot::node) == Numbers{0, 0, 0, 0, 1, 1, 1, 1});
  CHECK(slots(placed("placement: round-robin"), &Slot::node) == Numbers{0, 1, 0, 1, 0, 1, 0, 1});
  const Platform listed = placed("placement_list: [9, 0, 1, 2, 3, 8, 10, 11]");
  CHECK(slots(listed, &Slot::node) == Numbers{2, 0, 0, 0, 0, 2, 2, 2});
  CHECK(listed.machine().slots[0].device == 1);
  CHECK(listed.nodes() == 2);

  const auto devices = [&](const std::string& keys, uint64_t seed) {
    const Platform platform = placed(keys, seed);
    Numbers numbers(8);
    for (Rank rank = 0; rank < 8; ++rank) numbers[rank] = platform.device(rank);
    return numbers;
  };
  CHECK(std::ranges::is_permutation(devices("placement: random", 1), devices("placement: block", 1)));
  CHECK(devices("placement: random", 1) == devices("placement: random", 1));
  CHECK(devices("placement: random", 1) != devices("placement: random", 2));
  const Numbers nodes = slots(grown("base: alps, placement: random-nodes", {.nodes = 16}), &Slot::node);
  CHECK_FALSE(std::ranges::is_sorted(nodes));
  for (size_t rank = 0; rank < nodes.size(); ++rank) CHECK(nodes[rank] == nodes[rank / 4 * 4]);
}

TEST_CASE("a slow link slows what crosses it, and a slow device its own work") {
  const Platform slow = grown(plain_keys + "faults: [{link: node1.nic0, speed: 0.25}]", {.nodes = 4});
  CHECK(finishes(slow, {{0, 1}, {2, 3}}) == std::vector<double>{4, 4, 1, 1});
  const std::string reduce =
      "platform={" + plain_keys + "reduce_rate: 1GB/s} ranks=2 collective=reduce algorithm=linear size=1GB ";
  CHECK(time_of(reduce + "platform.faults=[{rank: 0, speed: 0.1}]") == close_to(1 + 10));
  CHECK(time_of(reduce + "platform.faults=[{device: 1, speed: 0.1}]") == close_to(1 + 1));
}

TEST_CASE("a dead link is routed around") {
  const std::string dead_uplink = tree + "faults: [{link: leaf0 > spine1, dead: true}], ";
  CHECK(throughput(grown(dead_uplink, {.nodes = 16}), shifted(8, 8)) == close_to(7));
  const Platform hashed = grown(dead_uplink + "routing: hash", {.nodes = 16});
  CHECK(first_broken_route(hashed, any_rail) == "");
  CHECK(bisection(hashed) == close_to(7));

  const Platform dead_nic =
      grown("base: dgx-h100, efficiency: 0.97, faults: [{link: node0.nic0, dead: true}]", {.nodes = 2});
  CHECK(stops(dead_nic, 0, 8).starts_with("node0.switch node0.gpu"));
  CHECK(throughput(dead_nic, {{0, 8}}) == about(48.5));

  const Platform ring =
      grown(plain_keys + "fabric: {topology: torus, shape: 4}, faults: [{link: [router0, router1], dead: true}]", {4});
  CHECK(stops(ring, 0, 1) == "router0 router3 router2 router1");
}

TEST_CASE("the largest machines are built and routed without a table of pairs") {
  for (const char* name : {"dgx-h100", "perlmutter", "tpu-v5p"}) {
    const Platform platform = grown(std::string("base: ") + name, {.ranks = 65'536});
    CHECK(platform.link_count() < 20 * 65'536);
    CHECK(platform.network().link(route_of(platform, 0, 65'535).resources.back()).to ==
          platform.network().device_name(65'535));
  }
  CHECK(grown("base: ideal", {.ranks = max_ranks}).link_count() == 2 * max_ranks);
}

TEST_CASE("a platform that cannot be built says where and why") {
  const std::string graph = "bandwidth: 1GB/s, graph: {nodes: [a, b, c, d], links: ";
  for (const auto& refused : std::vector<std::pair<std::string, std::string>>{
           {"base: ideal, faults: [{link: node1.nic0, dead: true}]", "test:1:24: the dead links partition the machine"},
           {"base: ideal, faults: [{link: node9.nic0, speed: 0.5}]", "ends at 'node9.nic0'"},
           {"base: ideal, faults: [{link: node0.nic0 > node1.nic0, dead: true}]", "no link joins"},
           {"base: ideal, faults: [{rank: 4, speed: 0.5}]", "there is no rank 4"},
           {"base: ideal, faults: [{rank: 1, dead: true}]", "slow, but not dead"},
           {"base: ideal, max_nodes: 3", "needs 4 nodes, but ideal has only 3"},
           {"base: ideal, placement_list: [0, 1, 1, 2]", "test:1:38: device 1 is given to two ranks"},
           {"base: ideal, fabric: {topology: torus, shape: 3x1}", "4 nodes do not fit"},
           {"base: ideal, fabric.oversubscription: 4", "one switch cannot be oversubscribed"},
           {"base: ideal, dcn.pods: 2", "need a 'dcn.bandwidth'"},
           {"base: tpu-v5p, dcn.pods: 3", "do not make the 3 equal pods"},
           {"base: tpu-v5p, fabric.shape: 3x3", "9 devices are not whole nodes of 4"},
           {"base: dgx1-v100, node.devices: 4", "the mesh has 8 rows"},
           {"base: alps, node: {devices: 2, mesh: [0 1, 2 0]}", "device 1 has 2 links to device 0, which has 1"},
           {"base: alps, node.pcie.tree: [{devices: [0, 1, 2], nics: [0, 1, 2, 3]}]", "device 3 is in the tree 0"},
           {graph + "[{between: [a, bb]}]}", "no node, device or switch is called 'bb'"},
           {graph + "[{between: [a, b]}, {between: [c, d]}]}", "no links lead from c to a"},
           {two_groups, "needs 4 nodes, but custom has only 2"}})
    CHECK_CONTAINS(error_of([&] { grown(refused.first, {.nodes = 4}); }), refused.second);
}

TEST_CASE("the oversubscription scenario shows what its comment says") {
  std::vector<double> times;
  for (const Json& result : results_of("oversubscription engine=fast")) times.push_back(result["time_s"]);
  REQUIRE(times.size() == 8);
  CHECK(times[4] == close_to(times[0]));  // in order, 4:1 costs nothing
  CHECK(times[6] > 3 * times[0]);         // at random, it does
  CHECK(times[3] > 1.9 * times[2]);       // collisions on the full tree
}

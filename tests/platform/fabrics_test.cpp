// Listed fabrics, and their import from Slurm's and ibnetdiscover's files.
#include <fmt/core.h>

#include <set>

#include "core/files.hpp"
#include "core/yaml.hpp"
#include "platform/cabling.hpp"
#include "platform/hostlist.hpp"
#include "platform/import/import.hpp"
#include "platform/platform.hpp"
#include "report/platform_text.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

using Names = std::vector<std::string>;

std::string sample(const std::string& name) { return read_file(source_path("tests/fuzz/samples/" + name)); }

std::string replaced(std::string text, const std::string& old, const std::string& by) {
  REQUIRE(text.find(old) != text.npos);
  for (size_t at = 0; (at = text.find(old, at)) != text.npos; at += by.size()) text.replace(at, old.size(), by);
  return text;
}

// A topology file, imported into a platform file.
struct Site {
  Folder folder;
  Names warnings;
  std::string path;

  explicit Site(const std::string& topology, const Names& keys = {"platform=ideal"})
      : path(folder.write("site.yaml", import_platform(folder.write("topo", topology), &warnings, {keys}))) {}

  Platform job(const Names& keys = {}) const { return platform_from_arguments(path, keys); }
};

// The parts that a route passes after its first.
std::string way(const Platform& platform, Rank from, Rank to, int rail = any_rail) {
  Route route;
  platform.route(from, to, rail, route);
  Names names;
  for (const ResourceId link : route.resources) names.push_back(platform.network().link(link).to);
  return join(names, " ");
}

// The sum over the parallel links of that name, in Gb/s.
double gigabits(const Platform& platform, const std::string& name) {
  Rate sum;
  for (ResourceId id = 0; id < platform.link_count(); ++id)
    if (const Link link = platform.network().link(id);
        !link.is_pool && !link.is_dead && platform.network().link_name(id) == name)
      sum += platform.capacities()[id];
  return sum.value() * 8 / 1e9;
}

// Writes a dump with each cable from both its ends. A name with a space is an adapter's.
std::string dump_of(const std::vector<std::array<std::string, 3>>& cables) {
  std::map<std::string, Names> ports;
  const auto is_adapter = [](const std::string& name) { return name.find(' ') != name.npos; };
  const auto id = [&](const std::string& name) {
    return fmt::format("{}-{:x}", is_adapter(name) ? 'H' : 'S', digest(name));
  };
  for (const auto& [a, b, rate] : cables) {
    const size_t at_a = ports[a].size() + 1;
    const size_t at_b = ports[b].size() + 1;
    ports[a].push_back(fmt::format("[{}] \"{}\"[{}] # \"{}\" lid 1 {}", at_a, id(b), at_b, b, rate));
    ports[b].push_back(fmt::format("[{}] \"{}\"[{}] # \"{}\" lid 1 {}", at_b, id(a), at_a, a, rate));
  }
  std::string text;
  for (const auto& [name, lines] : ports)
    text += fmt::format("{} 64 \"{}\" # \"{}\"\n{}\n\n", is_adapter(name) ? "Ca" : "Switch", id(name), name,
                        join(lines, "\n"));
  return text;
}

std::string import_error(const std::string& topology, const Names& keys = {}) {
  return error_of([&] { const Site site(topology, keys); });
}

Platform listed(const std::string& cables, const std::string& keys, int nodes) {
  const std::string text =
      fmt::format("{{base: ideal, fabric.topology: listed, fabric.cables: [{}], {}}}", cables, keys);
  return {read_platform(parse_yaml(text, {"test"})), {.nodes = nodes}};
}

}  // namespace

TEST_CASE("host lists expand as Slurm's do, and fold back") {
  const std::vector<std::pair<std::string, Names>> lists{
      {"cn[01-03,07],gpu5", {"cn01", "cn02", "cn03", "cn07", "gpu5"}},
      {"n[8-10]", {"n8", "n9", "n10"}},
      {"n[099-100]-ib", {"n099-ib", "n100-ib"}},
      {"n[9,010],login", {"n9", "n010", "login"}},
      {"r1n[1-2],r2n[1-2]", {"r1n1", "r1n2", "r2n1", "r2n2"}}};
  for (const auto& [list, names] : lists) {
    CHECK(expand_hostlist(Value::scalar(list)) == names);
    CHECK(fold_hostlist(names) == list);
  }
  CHECK(expand_hostlist(Value::scalar("r[1-2]n[1-2]")) == lists.back().second);
  for (const auto& [list, cause] : {std::pair("n[3-1]", "backwards"),
                                    {"n[1-3", "never closed"},
                                    {"n1]", "has no '['"},
                                    {"n[a-c]", "numbers and ranges"},
                                    {"n[1-999999999999]", "more than 131072"},
                                    {"a[1-999]b[1-999]", "more than 131072"},
                                    {",", "a host list"}}) {
    const Value value = Value::scalar(list);
    const std::string error = error_of([&] { expand_hostlist(value); });
    CHECK_MESSAGE(error.find(cause) != error.npos, error);
  }
}

TEST_CASE("a Slurm tree keeps its uneven leaves, and its uplinks follow the oversubscription") {
  const Site site(sample("slurm-conf/tree.conf"));
  const Platform all = site.job();
  CHECK(all.nodes() == 12);
  CHECK(way(all, 0, 3) == "leaf1 gpu04.nic0");
  CHECK(way(all, 0, 7) == "leaf1 spine leaf2 login1.nic0");
  CHECK(gigabits(all, "leaf1 > spine") == close_to(4 * 200));

  // In a ring of hosts that alternate between two leaves, each leaf sends two flows over one NIC's worth of uplink.
  const std::string run =
      "platform=" + site.path +
      " platform.latency=0s platform.fabric.oversubscription=4 collective=allreduce algorithm=ring size=1GB";
  CHECK(time_of(run + " platform.nodelist=gpu[01-02,05,07]") == close_to(1.5 / 25, 1e-6));
  CHECK(time_of(run + " platform.nodelist=gpu[01,05,02,07]") == close_to(2 * 1.5 / 25, 1e-6));
  CHECK_CONTAINS(refusal_of(run + " platform.nodelist=gpu[05-06]"), "no host 'gpu06'");
  CHECK_CONTAINS(refusal_of(run + " platform.nodelist=gpu[01,01]"), "listed twice");
  CHECK_CONTAINS(refusal_of(run + " platform.nodelist=gpu[01-02] nodes=3"), "'nodelist' has only 2");
  CHECK_CONTAINS(refusal_of(run + " nodes=13"), "has only 12");
  CHECK_CONTAINS(refusal_of("platform.nodelist=a collective=barrier"), "whose hosts have names");
}

TEST_CASE("a host on several of Slurm's leaves has a rail on each, and trees may be apart") {
  const Site site("SwitchName=r0 Nodes=a[1-2]\nSwitchName=r1 Nodes=a[1-2]\nSwitchName=other Nodes=b[1-2]\n",
                  {"platform=dgx-h100"});
  CHECK_CONTAINS(way(site.job(), 0, 8), "a1.nic0 r0 a2.nic0");
  CHECK_CONTAINS(way(site.job(), 7, 15), "a1.nic7 r1 a2.nic7");
  CHECK_CONTAINS(way(site.job(), 0, 15), "a1.switch a1.gpu7 a1.pcie7 a1.nic7 r1");
  CHECK(site.job({"platform.nodelist=b[1-2]"}).nodes() == 2);
  CHECK_CONTAINS(error_of([&] { site.job({"platform.nodelist=a1,b1"}); }), "no cables lead from b1 to a1");
}

TEST_CASE("the output of scontrol reads as the file does") {
  const Site site(
      "SwitchName=s0 Level=0 LinkSpeed=1 Nodes=n[1-2]\nSwitchName=s1 Level=0 LinkSpeed=1 Nodes=n3\n"
      "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-3] Switches=s[0-1]\n",
      {"platform=ideal", "platform.node.nics=2"});
  CHECK(gigabits(site.job(), "n1.nic1 > s0") == close_to(200));
  CHECK_CONTAINS(way(site.job(), 0, 2), "s0 top s1");
}

TEST_CASE("Slurm's blocks are NVLink domains if the base has those") {
  const Site racks(sample("slurm-conf/blocks.conf"), {"platform=gb200-nvl72"});
  CHECK(way(racks.job({"platform.nodelist=tray[01,03]"}), 0, 4) == "domain0.switch tray03.gpu0");
  CHECK_CONTAINS(way(racks.job({"platform.nodelist=tray[03-04]"}), 0, 4), "rack1 blocks-of-4-0 rack2");
  CHECK_CONTAINS(way(racks.job({"platform.nodelist=tray[05-06]"}), 0, 4), "all-blocks");
  CHECK_CONTAINS(way(Site(sample("slurm-conf/blocks.conf"), {"platform=dgx-h100"}).job(), 0, 8),
                 "nic0 rack1 tray02.nic0");
}

TEST_CASE("topology.yaml gives its default topology, or the one asked for") {
  const std::string several = sample("slurm-yaml/several.yaml");
  CHECK(way(Site(several).job(), 0, 4) == "leaf1 root leaf2 gpu06.nic0");
  CHECK(way(Site(several, {"platform=ideal", "topology=racks"}).job(), 0, 4) == "rack1 all-blocks rack2 gpu06.nic0");
  CHECK(way(Site(several, {"platform=ideal", "topology=loop"}).job(), 0, 3) == "gpu01-router gpu04-router gpu04.nic0");
  // x counts fastest: a0 a1 b0 b1 are the first row, and b1 is next to a0 again.
  const Platform torus = Site(sample("slurm-yaml/torus.yaml")).job();
  CHECK(way(torus, 1, 4) == "a1-router b0-router b0.nic0");
  CHECK(way(torus, 0, 5) == "a0-router b1-router b1.nic0");
  CHECK(way(torus, 0, 2) == "a0-router a2-router a2.nic0");
}

TEST_CASE("a dump gives rails, parallel cables and each cable's rate") {
  const Site site(sample("ibnetdiscover/rails.txt"));
  const Platform platform = site.job();
  CHECK(platform.spec().cabling->hosts.names() == Names{"gpu1", "gpu2", "gpu3", "gpu4"});
  CHECK(gigabits(platform, "gpu1.nic1 > leaf2") == close_to(400));
  CHECK(gigabits(platform, "leaf2 > gpu2.nic1") == close_to(200));
  CHECK(gigabits(platform, "leaf1 > spine") == close_to(800));
  CHECK(gigabits(platform, "spine > leaf2") == close_to(600));
  // gpu4 lacks mlx5_0, and its mlx5_1 stays on the second rail.
  CHECK(gigabits(platform, "gpu4.nic1 > leaf2") == close_to(400));
  CHECK_CONTAINS(way(platform, 0, 3, 0), "gpu1.nic0 leaf1 spine leaf2 gpu4.nic1");
  CHECK_CONTAINS(join(site.warnings, "\n"), "unplugged: gpu4");

  const Site gpus(sample("ibnetdiscover/rails.txt"), {"platform=parts/dgx-h100-hardware"});
  const std::string run =
      "platform=" + gpus.path + " collective=allreduce algorithm=nccl-ring size=1GiB engine=fast platform.nodelist=";
  const double both_rails = time_of(run + "gpu[1,3]");
  CHECK(time_of(run + "gpu[1,4]") == close_to(2 * both_rails, 0.15));
}

TEST_CASE("a dump is read as sites write it") {
  const std::string plain = sample("ibnetdiscover/rails.txt");
  std::string grouped =
      "$ ibnetdiscover -g -f\nChassis 1 (guid 0x1)\n" + replaced(plain, "NDR\n", "NDR s=1 w=2 v=4\r\n");
  grouped =
      replaced(replaced(grouped, "[1]\t", "[1][ext 1]\t"), "\nCa", "\nibwarn: [7] mad_rpc: _do_madrpc failed\nCa");
  grouped = replaced(grouped, "gpu1 ", "gpu1.example.org ");
  CHECK(read_file(Site(grouped).path) == read_file(Site(plain).path));

  const Site unnamed(replaced(replaced(plain, "MF0;leaf1:MQM9700/U1", "Quantum Mellanox Technologies"), "gpu3 mlx5_",
                              "MT4129 ConnectX7 Mellanox Technologies "));
  CHECK(way(unnamed.job({"nodes=2"}), 0, 1, 0) == "gpu1.pcie0 gpu1.nic0 S-01 gpu2.nic0 gpu2.pcie0 gpu2.dev0");
  CHECK(unnamed.job().nodes() == 3);

  const Site pair(dump_of({{"a HCA-1", "b HCA-1", "4xFDR"}}));
  CHECK(time_of("platform=" + pair.path +
                " platform.latency=0s nodes=2 collective=broadcast algorithm=linear size=1GB") ==
        close_to(8 / 54.4, 1e-6));
}

TEST_CASE("adapters and hosts for storage do not become rails or the first nodes") {
  std::vector<std::array<std::string, 3>> cables{{"admin mlx5_0", "sw", "4xEDR"}};
  for (const std::string host : {"n10", "n9"})
    for (const int nic : {0, 1, 2, 10, 11})
      cables.push_back(
          {fmt::format("{} mlx5_{}", host, nic), nic == 2 ? "storage" : "sw", nic == 2 ? "4xEDR" : "4xHDR"});
  const Platform platform = Site(dump_of(cables), {"platform=parts/leonardo-hardware"}).job();
  CHECK(platform.spec().cabling->hosts.names() == Names{"n9", "n10", "admin"});
  CHECK(platform.spec().cabling->switches.names() == Names{"sw"});
  CHECK(Site(dump_of(cables), {"adapters=mlx5_[2,10]"}).job().machine().node.nics == 2);
  CHECK_CONTAINS(import_error(dump_of(cables), {"adapters=mlx5_3"}), "no host has an adapter 'mlx5_3'");
}

TEST_CASE("a listed fat tree takes the time of the built-in one") {
  std::vector<std::array<std::string, 3>> cables;
  for (int leaf = 0; leaf < 4; ++leaf)
    for (int i = 0; i < 4; ++i) {
      cables.push_back({fmt::format("n{} mlx5_0", 4 * leaf + i), fmt::format("leaf{}", leaf), "4xHDR"});
      if (i < 2) cables.push_back({fmt::format("leaf{}", leaf), fmt::format("spine{}", leaf / 2 * 2 + i), "4xHDR"});
      if (i == 0) cables.push_back({fmt::format("spine{}", leaf), fmt::format("core{}", leaf % 2), "4xHDR"});
    }
  const Site site(dump_of(cables));
  for (const std::string nodes : {"8", "12", "16"}) {
    const std::string run =
        " platform.fabric.hop_latency=1us collective=alltoall algorithm=pairwise size=1MiB nodes=" + nodes;
    CHECK(time_of("platform=" + site.path + run) ==
          close_to(time_of("platform.fabric={topology: fat-tree, nodes_per_leaf: 4, nodes_per_group: 8, "
                           "oversubscription: 2, core_oversubscription: 2}" +
                           run)));
  }
  const Platform hashed = site.job({"platform.routing=hash"});
  std::set<std::string> ways;
  for (Rank from = 0; from < 4; ++from)
    for (Rank to = 8; to < 12; ++to) ways.insert(way(hashed, from, to).substr(0, 25));
  CHECK(ways == std::set<std::string>{"leaf0 spine0 core0 spine2", "leaf0 spine1 core1 spine3"});
}

TEST_CASE("spreading takes no short cut through a fabric that is no fat tree") {
  const Platform chain = listed(
      "{switch: a, hosts: x, peers: s0}, {switch: b, hosts: y, peers: 's[0-1]'}, {switch: c, hosts: z, peers: s1}", "",
      3);
  CHECK(way(chain, 0, 2) == "a s0 b s1 c z.nic0");
}

TEST_CASE("a fault names a host, its NIC or a cable, and may be outside the job") {
  const Site site(sample("slurm-conf/tree.conf"));
  const Platform slow =
      site.job({"nodes=5",
                "platform.faults=[{host: 'gpu[02-03]', speed: 0.5}, {link: gpu04.nic0, speed: 0.25}, {link: gpu05 > "
                "leaf2, speed: 0.1}, {host: r1n1, speed: 0.5}, {link: r1n2.nic0, dead: true}]"});
  for (const auto& [host, rate] : {std::pair("1", 200), {"2", 100}, {"3", 100}, {"4", 50}})
    CHECK(gigabits(slow, fmt::format("leaf1 > gpu0{}.nic0", host)) == close_to(rate));
  CHECK(gigabits(slow, "gpu05.nic0 > leaf2") == close_to(20));

  const std::string dead = "platform.faults=[{host: gpu02, dead: true}]";
  CHECK(way(site.job({"nodes=2", dead}), 0, 1) == "leaf1 gpu03.nic0");
  CHECK_CONTAINS(error_of([&] { site.job({"platform.nodelist=gpu[01-02]", dead}); }), "'gpu02' is dead");
  CHECK_CONTAINS(error_of([&] { site.job({"platform.faults=[{host: gpu2, speed: 0.5}]"}); }), "no host 'gpu2'");
  CHECK(gigabits(platform_from_arguments("ideal", {"platform.faults=[{host: node1, speed: 0.5}]"}),
                 "node1.nic0 > switch") == close_to(100));

  const std::string triangle = "{switch: a, hosts: x, peers: 'b,c'}, {switch: b, hosts: y, peers: c, count: 2}";
  CHECK(way(listed(triangle, "faults: [{link: a > b, dead: true}]", 2), 0, 1) == "a c b y.nic0");
}

TEST_CASE("a damaged topology gets its line and the cause") {
  const std::string dump = dump_of({{"a mlx5_0", "sw", "4xHDR"}, {"b mlx5_0", "sw", "4xHDR"}});
  const std::vector<std::pair<std::string, std::string>> damaged{
      {"SwitchName=a Nodes=n1\nSwitchName=b Nodes=n[2-", "topo:2: bad host list"},
      {"SwitchName=a Nodes=n1\nSwitchName=b Switches=a,c", "topo:2: the child switch 'c' is not defined"},
      {"SwitchName=a Nodes=n1\n\nSwitchName=a Nodes=n2", "topo:3: 'a' is defined twice; it is first on line 1"},
      {"SwitchName=a Nodes=n1\nSwitchName=b Switches=a,b\nSwitchName=c Switches=b", "topo:2: the tree has a loop: 'b'"},
      {"SwitchName=a Node=n1", "topo:1: unknown key 'Node'; did you mean 'Nodes'?"},
      {"SwitchName=a Nodes=n1, n2", "topo:1: expected Key=value, but found 'n2'"},
      {"SwitchName=a Nodes=n1\nBlockName=b Nodes=n2", "topo:2: a file has switches, blocks or rings"},
      {"BlockName=a Nodes=n1\nBlockName=b Nodes=n1", "topo:2: host 'n1' is already in another block"},
      {"BlockName=a Nodes=n1\nBlockSizes=2,6", "topo:2: each block size"},
      {"SwitchName=a", "topo: the topology has no nodes"},
      {"- topology: t\n  flat: true", "topo:1:13: a flat topology"},
      {"- topology: t\n  tree:\n    switches:\n      - nodes: n1", "topo:4:9: the entry needs 'switch'"},
      {replaced(sample("slurm-yaml/torus.yaml"), "b[0-3]", "b[0-2]"), "3 different nodes for 4 points"},
      {dump.substr(0, dump.find("Switch")), "topo:2: the peer"},
      {dump.substr(0, dump.rfind("[2] \"H")), "topo:5: the record of"},
      {dump.substr(0, dump.rfind("4xHDR")), "topo:9: the port has no rate"},
      {dump.substr(dump.find('[')), "topo:1: this port has no Switch or Ca heading"},
      {dump + dump, "topo:11: \"H-"},
      {replaced(dump, "4xHDR", "4xZDR"), "topo:2: unknown rate '4xZDR'"},
      {replaced(dump, "\"[2]", "\"[1]"), "topo:5: the other end of this cable, on line 8, leads elsewhere"},
      {replaced(dump, "Switch", "Swtich"), "topo:7: expected Switch"}};
  for (const auto& row : damaged) CHECK_CONTAINS(import_error(row.first), row.second);
  CHECK_CONTAINS(import_error(dump, {"platform=tpu-v5p"}), "no NICs");
  CHECK_CONTAINS(error_of([] { listed("{switch: a, hosts: x}, {switch: b, hosts: x}", "", 1); }),
                 "already plugged into 'a'");
  CHECK_CONTAINS(error_of([] { listed("{switch: a, hosts: x, nics: [1]}", "", 1); }), "no NIC 1");
  CHECK_CONTAINS(error_of([] { listed("{switch: 'a[1-9999]', hosts: x}", "", 1); }), "one switch");
  CHECK_CONTAINS(error_of([] { listed("{switch: a, hosts: x}, {switch: 'b[1-9999]', peers: 'c[1-9999]'}", "", 1); }),
                 "at most");
}

TEST_CASE("an imported platform finds its base from where it is written") {
  const Folder folder;
  folder.write("node.yaml", "{bandwidth: 100Gb/s}");
  folder.write("topology.conf", "SwitchName=s Nodes=n[1-2]");
  const Output output =
      run_shell(fmt::format("cd {0} && mkdir out && {1} platform import topology.conf platform=node.yaml -o "
                            "out/site.yaml && {1} platform show out/site.yaml",
                            folder.path(), binary()));
  CHECK_CONTAINS(output.out, "2 nodes: n[1-2]");
  CHECK_CONTAINS(output.out, "12.5 GB/s");
}

TEST_CASE("the third-party examples import") {
  if (!shared_available()) return;
  const auto job = [](const std::string& name) { return Site(read_file(shared_path("faults/" + name))).job(); };
  CHECK(way(job("slurm-topology.conf"), 0, 5) == "leaf0 spine[0-1] leaf1 cn07.nic0");
  CHECK(way(job("slurm-topology.yaml"), 0, 3) == "rack0 all-blocks rack1 gpu4.nic0");
  CHECK(bisection_bandwidth(job("ibnetdiscover.txt"))->value() == close_to(25e9));
}

TEST_CASE("the summary names the tier that binds") {
  const auto shown = [](const Names& keys) {
    return platform_summary(platform_from_arguments("parts/dgx-h100-hardware", keys));
  };
  CHECK_CONTAINS(shown({}), "infiniband binds, at 48.5 GB/s");  // 400 Gb/s x 0.97
  CHECK_CONTAINS(shown({}), "55.04 GB/s");                      // PCIe's 64 GB/s x 0.86
  CHECK_CONTAINS(shown({"platform.bandwidth=800Gb/s"}), "pcie binds, at 55.04 GB/s");
  CHECK_CONTAINS(shown({"nodes=1"}), "nvlink binds, at 370.8 GB/s");  // 450 GB/s x 0.824
  CHECK_CONTAINS(shown({"nodes=64", "platform.fabric.oversubscription=2"}), "between switches binds, at 24.25 GB/s");
}

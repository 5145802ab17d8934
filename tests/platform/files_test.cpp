#include <fmt/core.h>

#include <filesystem>
#include <sstream>

#include "core/files.hpp"
#include "core/yaml.hpp"
#include "platform/import/import.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"
#include "sweep/requests.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

NodeOutline imported(const std::string& path) {
  return Platform(read_platform(parse_yaml(import_platform(path), {"imported"})), {.nodes = 2}).machine().node;
}

// A word for each device, such as "0,1 0,1 2,3 2,3".
std::string affinities(const NodeOutline& node) {
  std::string text;
  for (const std::vector<int>& nics : node.nearest_nics)
    for (const int nic : nics) text += (nic != nics[0] ? "," : text.empty() ? "" : " ") + std::to_string(nic);
  return text;
}

std::string simgrid_file(const std::string& body) {
  return "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
         "<platform version='4.1'>\n" +
         body + "\n</platform>\n";
}

std::string pci(const std::string& attributes, const std::string& inside) {
  return fmt::format("<pci {}>{}</pci>\n", attributes, inside);
}

std::string slot(int transfers, int lanes) {
  return fmt::format("link_speed='{}.0 GT/s PCIe' link_width='{}'", transfers, lanes);
}

std::string gpu_element(int number, const std::string& inside = "") {
  return fmt::format("<gpu dev='{0}' rank='{0}' sm='90'>{1}</gpu>", number, inside);
}

std::string one_socket(const std::string& inside) { return "<system><cpu>\n" + inside + "</cpu></system>"; }

// The nominal rate of the narrowest PCIe link between two ranks of two such nodes, in GB/s.
double narrowest_slot(const std::string& topology, Rank from, Rank to) {
  const Folder folder;
  const std::string path = folder.write("p.yaml", import_platform(folder.write("topo", topology)));
  const Platform platform =
      platform_from_arguments(path, {"nodes=2", "platform.bandwidth=1000GB/s", "platform.node.pcie.efficiency=1"});
  Route route;
  platform.route(from, to, any_rail, route);
  Rate rate = unlimited;
  for (const ResourceId link : route.resources) rate = std::min(rate, platform.capacities()[link]);
  return rate.value() / 1e9;
}

const std::string matrix =
    "\tGPU0\tGPU1\tGPU2\tmlx5_0\tmlx5_1\tCPU Affinity\n"
    "GPU0\t X \tNV2\tSYS\tPIX\tSYS\t0-7\n"
    "GPU1\tNV2\t X \tSYS\tNODE\tSYS\t0-7\n"
    "GPU2\tSYS\tSYS\t X \tSYS\tPHB\t8-15\n";

}  // namespace

TEST_CASE("every published topology imports, with its counts and affinities") {
  if (!shared_available()) return;
  struct Expected {
    std::string file;
    int nics;
    std::string nearest;
    double port_rate;
    double pair_rate;
  };
  const std::string own = "0 1 2 3 4 5 6 7";
  const std::string shared = "0,1 0,1 2,3 2,3 4,5 4,5 6,7 6,7";
  const std::vector<Expected> files{
      {"topologies/aws-p4d-24xl.xml", 4, "0 0 1 1 2 2 3 3", 300},
      {"topologies/aws-p5.48xl.xml", 32,
       "0,1,2,3 4,5,6,7 8,9,10,11 12,13,14,15 16,17,18,19 20,21,22,23 24,25,26,27 28,29,30,31", 450},
      {"topologies/azure-ndv2.xml", 1, "0 0 0 0 0 0 0 0", 300},
      {"topologies/azure-ndv4.xml", 8, shared, 300},
      {"topologies/azure-ndv5.xml", 8, own, 450},
      {"topologies/oci-a100-b4.xml", 8, shared, 300},
      {"topologies/nvidia-smi-topo-a100.txt", 8, own, 300},
      {"aicr-b200/nvidia-smi-topo.txt", 8, own, 0, 100},
      {"h100-nvswitch-box/nvidia-smi-topo.txt", 12, shared, 450},
      {"leonardo/nccl-topo-dump.xml", 4, "0 1 2 3", 0, 100}};
  for (const Expected& expected : files) {
    INFO(expected.file);
    const NodeOutline node = imported(shared_path("measurements/" + expected.file));
    CHECK(node.nics == expected.nics);
    CHECK(affinities(node) == expected.nearest);
    CHECK(node.port_rate == gigabytes_per_second(expected.port_rate));
    CHECK((node.pair_rates.empty() ? Rate() : node.pair_rates[0][3]) == gigabytes_per_second(expected.pair_rate));
    CHECK(node.nics_on_cpu == expected.file.ends_with("ndv2.xml"));
  }
  const auto is_topology = [](const std::filesystem::directory_entry& entry) {
    return entry.is_regular_file() &&
           entry.path().lexically_relative(shared_path("")).string().find("topo") != std::string::npos;
  };
  CHECK(std::ranges::count_if(std::filesystem::recursive_directory_iterator(shared_path("measurements")),
                              is_topology) == std::ssize(files));
}

TEST_CASE("an NCCL dump gives the rates, and only the rest is marked as assumed") {
  const Folder folder;
  const std::string path = folder.write("a: \"b\" #c.xml", R"(<system version="1">
    <cpu numaid="0" arch="x86_64" vendor="AuthenticAMD">
      <pci busid="0:1" class="0x060400">
        <pci busid="0:2" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="0"><gpu dev="1" sm="100" rank="1">
          <nvlink target="f:1" count="10" tclass="0x068000"/><nvlink target="f:2" count="8" tclass="0x068000"/></gpu></pci>
        <pci busid="0:3" class="0x020700"><nic><net dev="0" speed="400000"/><net dev="1" speed="400000"/></nic></pci>
      </pci>
      <pci busid="0:4" class="0x030200"><gpu dev="0" sm="100" rank="0"/></pci>
      <pci busid="0:5" class="0x030200"><gpu dev="2" sm="100"/></pci>
      <nic><net name="eth0" dev="2" speed="10000"/></nic>
    </cpu></system>)");
  const NodeOutline node = imported(path);
  CHECK((node.devices == 2 && node.nics == 2 && node.gpu == Gpu::blackwell && node.cpu == Cpu::amd));
  CHECK(node.port_rate == gigabytes_per_second(900));
  CHECK(node.pcie_rate == gigabytes_per_second(64));
  const std::string text = import_platform(path);
  CHECK_CONTAINS(text, "\nbandwidth: 400Gb/s\n");
  CHECK_CONTAINS(text, "# assumed: NICs slower than the fastest");
  CHECK(parse_yaml(text, {}).find("description")->text == "Imported from a: \"b\" #c.xml");
}

TEST_CASE("an nvidia-smi matrix gives a mesh, and a pair without NVLink uses PCIe") {
  const Folder folder;
  std::string from_windows = "\xef\xbb\xbf";
  for (const char c : matrix) from_windows += c == '\n' ? "\r\n" : std::string(1, c);
  std::string with_cr = matrix;
  std::ranges::replace(with_cr, '\n', '\r');
  for (const std::string& text : {matrix, from_windows, with_cr}) {
    const NodeOutline node = imported(folder.write("topo.txt", text));
    CHECK(affinities(node) == "0 0 1");
    CHECK(node.pair_rates[0][1] == gigabytes_per_second(50));
  }
  REQUIRE(run_cli("platform import " + folder.path("topo.txt") + " -o " + folder.path("mine.yaml")).status == 0);
  const Json result =
      result_of("platform=" + folder.path("mine.yaml") + " nodes=1 collective=sendrecv algorithm=direct size=1000");
  CHECK(result["bytes_by_tier"] == Json{{"nvlink", 1000}, {"pcie", 2000}, {"infiniband", 0}});
}

TEST_CASE("each PCIe link of an imported node has its own rate, at every level") {
  const std::string wide = slot(32, 16);
  const auto card = [&](int lanes) {
    return pci(slot(32, lanes), "<nic><net dev='0' speed='400000'/><net dev='1' speed='400000'/></nic>");
  };
  const auto node = [&](const std::string& top, const std::string& middle, const std::string& own, int nic_lanes) {
    return one_socket(
        pci(top, pci(middle, pci(own, gpu_element(0)) + pci(wide, gpu_element(1))) + pci(wide, gpu_element(2))) +
        pci(wide, gpu_element(3)) + card(nic_lanes));
  };
  CHECK(narrowest_slot(node(wide, wide, wide, 16), 0, 3) == 64);
  CHECK(narrowest_slot(node(wide, wide, slot(32, 4), 16), 0, 1) == 16);
  CHECK(narrowest_slot(node(wide, wide, slot(32, 4), 16), 1, 3) == 64);
  CHECK(narrowest_slot(node(wide, slot(8, 8), wide, 16), 0, 1) == 64);
  CHECK(narrowest_slot(node(wide, slot(8, 8), wide, 16), 0, 2) == 8);
  CHECK(narrowest_slot(node(slot(5, 16), wide, wide, 16), 0, 2) == 64);
  CHECK(narrowest_slot(node(slot(5, 16), wide, wide, 16), 2, 3) == 8);  // gen 2 codes 8 bits as 10
  CHECK(narrowest_slot(node(wide, wide, wide, 8), 3, 7) == 32);
  // Without NICs in the file, and over Grace's C2C.
  CHECK(narrowest_slot(one_socket(pci(wide, gpu_element(0)) + pci(slot(16, 4), gpu_element(1))), 0, 1) == 8);
  CHECK(narrowest_slot(one_socket(pci(slot(16, 1), gpu_element(0, "<c2c count='10' bw='44712'/>")) + card(16)), 0, 1) ==
        64);
}

TEST_CASE("a GPU's nearest NIC is the one under its lowest switch") {
  const Folder folder;
  const auto nic = [](int number) { return pci("", fmt::format("<nic><net dev='{}'/></nic>", number)); };
  CHECK(affinities(imported(
            folder.write("topo", one_socket(pci("", pci("", pci("", gpu_element(0)) + nic(1)) +
                                                        pci("", pci("", gpu_element(1)) + nic(0))))))) == "1 0");
  CHECK(affinities(imported(folder.write("topo", "GPU0 GPU1 NIC0 NIC1\nGPU0 X PXB PXB PIX\nGPU1 PXB X PIX PXB\n"))) ==
        "1 0");
}

TEST_CASE("RCCL's dump gives a mesh of xGMI links, at the rate that RCCL plans with") {
  const Folder folder;
  for (const auto& [gcn, planned] :
       {std::pair("gfx942", 48), std::pair("gfx90a", 36), std::pair("910", 36), std::pair("gfx908", 24)}) {
    std::string gpus;
    for (const int gpu : {0, 1})
      gpus += pci(fmt::format("busid='0:{}' class='0x120000' vendor='0x1002'", gpu),
                  fmt::format("<gpu dev='{0}' rank='{0}' sm='104' gcn='{1}'><xgmi target='0:{2}' count='2'/></gpu>",
                              gpu, gcn, 1 - gpu));
    const std::string text = import_platform(folder.write("topo", one_socket(gpus)));
    const Platform platform = platform_from_arguments(folder.write("p.yaml", text), {"nodes=1"});
    Route route;
    platform.route(0, 1, any_rail, route);
    REQUIRE(route.resources.size() == 1);
    CHECK(0.75 * platform.machine().node.pair_rates[0][1].value() == close_to(2e9 * planned));
    CHECK(is_amd(platform.machine().node.gpu));
    CHECK(platform.network().tiers()[route.tier] == "xgmi");
  }
}

TEST_CASE("an import marks the rates that a matrix does not give, and warns of what it leaves out") {
  const Folder folder;
  std::istringstream lines(import_platform(folder.write("topo", "GPU0 GPU1\nGPU0 X SYS\nGPU1 SYS X\n")));
  std::string marked;
  for (std::string line; std::getline(lines, line);)
    if (line.find("# assumed") != line.npos && !line.starts_with('#')) marked += line.substr(0, line.find(':')) + ",";
  CHECK(marked ==
        "base,tier,bandwidth,efficiency,latency,  topology,  cpu,    bandwidth,    efficiency,    socket_bandwidth,");

  const auto beside_gpu = [](const std::string& more) { return one_socket(pci("", gpu_element(0)) + more); };
  for (const auto& row : std::vector<std::pair<std::string, std::string>>{
           {beside_gpu("<nic><net gdr='0'/></nic>"), "line 3: gdr"},
           {beside_gpu("<nic><net coll='1'/></nic>"), "CollNet"},
           {beside_gpu("<nic><net speed='200'/><net speed='100'/></nic>"), "1 of the 2 network ports"},
           {beside_gpu(pci("", pci("class='0x02'", "") + "<pcilink target='1'/>")), "<pcilink> in <pci>"},
           {beside_gpu(pci("class='0x010802'", "")), "neither a GPU nor a NIC"},
           {beside_gpu(pci("", "<gpu dev='1' rank='1' sm='80'/>")), "several kinds"},
           {beside_gpu(pci("", gpu_element(1, "<nvlink target='c' tclass='0x068001'/>"))), "neither a switch nor"},
           {beside_gpu(pci("", gpu_element(1, "<nvlink target='f' tclass='0x068000' count='9'/>"))),
            "from 0 to 9 links"},
           {"GPU0 GPU1 GPU2\nGPU0 X NV18 NV17\nGPU1 NV18 X NV17\nGPU2 NV17 NV17 X\n", "from 17 to 18 links"},
           {"GPU0 GPU1 GPU2\nGPU0 X PHB SYS\nGPU1 PHB X PHB\nGPU2 SYS PHB X\n", "GPU0 and GPU2 are SYS apart"}}) {
    const Output output = run_cli("platform import " + folder.write("topo", row.first));
    CHECK(output.status == 0);
    CHECK_CONTAINS(output.err, row.second);
    CHECK_CONTAINS(output.out, "# not used: ");
  }
}

TEST_CASE("a broken topology is refused with its line") {
  const Folder folder;
  const auto with = [](const std::string& part, const std::string& replacement) {
    return std::string(matrix).replace(matrix.rfind(part), part.size(), replacement);
  };
  for (const auto& refused : std::vector<std::pair<std::string, std::string>>{
           {"", "topo: this is neither"},
           {with("PHB", "PHX"), "topo:4: 'PHX' under mlx5_1"},
           {with("NV2", "NV3"), "topo:3: GPU1 and GPU0 disagree"},
           {with("\tSYS\tPHB\t8-15", ""), "topo:4: the row has 3 cells"},
           {with("GPU2", "GPU7"), "no row for GPU2"},
           {"<system>\n<cpu>\n</system>", "topo:3: not valid XML"},
           {"<system><cpu/></system>", "lists no GPU"},
           {"<system><cpu>\n<pci><gpu sm='x'/></pci></cpu></system>", "topo:2: 'sm' needs a whole number"},
           {simgrid_file(""), "needs no import"}})
    CHECK_CONTAINS(error_of([&] { import_platform(folder.write("topo", refused.first)); }), refused.second);
}

TEST_CASE("a SimGrid file works as a platform, with its own routes and sharing") {
  const Folder folder;
  const auto shift_time = [&](const std::string& attributes, const std::string& keys = "") {
    folder.write("cluster.xml",
                 simgrid_file("<cluster id='c' prefix='n' suffix='' radical='0-11' speed='1Gf' bw='1GBps' "
                              "lat='1ms' " +
                              attributes + "/>"));
    return time_of(folder.write("run.yaml", "platform: cluster.xml") +
                   " ranks=4 collective=sendrecv algorithm=direct size=1GB " + keys);
  };
  CHECK(shift_time("") == close_to(1.002));
  CHECK(shift_time("sharing_policy='SHARED'") == close_to(2.002));
  CHECK(shift_time("bb_bw='1GBps' bb_lat='5ms'") == close_to(4.007));
  CHECK(shift_time("bb_bw='0.5GBps' bb_lat='0ms' bb_sharing_policy='FATPIPE'") == close_to(2.002));
  CHECK(shift_time("", "platform.faults=[{link: c_link_2_UP, speed: 0.1}]") == close_to(10.002));

  const Platform whole = platform_from_arguments(folder.path("cluster.xml"), {});
  CHECK(whole.ranks() == 12);
  CHECK(whole.network().device_name(10) == "n10");
  CHECK(whole.spec().device.compute_rate == FlopRate(1e9));
  CHECK_CONTAINS(error_of([&] { platform_from_arguments(folder.path("cluster.xml"), {"nodes=13"}); }), "has only 12");
}

TEST_CASE("a SimGrid file that SimGrid would abort on is an error of input") {
  const Folder folder;
  const std::string hosts = "<host id='a' speed='1f'/><host id='b' speed='1f'/>";
  for (const auto& refused : std::vector<std::pair<std::string, std::string>>{
           {"<zone id='z' routing='Full'>" + hosts + "</zone>", "no route leads from host 'a' to host 'b'"},
           {"<zone id='z' routing='Floyd'>" + hosts + "</zone>", "No route from 'a' to 'b'"},
           {fmt::format("<zone id='z' routing='Full'>{0}{0}</zone>", hosts), "SimGrid cannot use the file"},
           {"<zone id='z' routing='Full'><host id='a' speed='fast'/></zone>", "bad.xml:4"},
           {"<zone id='z' routing='Full'></zone>", "has no hosts"},
           {"<zone>", "bad.xml:5: not valid XML"}}) {
    const Output output = run_cli("platform show " + folder.write("bad.xml", simgrid_file(refused.first)));
    CHECK(output.status == 2);
    CHECK_CONTAINS(output.err, refused.second);
  }
}

TEST_CASE("the cores of a SimGrid host hold ranks, which talk over its loopback") {
  const Folder folder;
  const auto on = [&](const std::string& body) {
    return "platform=" + folder.write("p.xml", simgrid_file(body)) + " collective=sendrecv algorithm=direct size=1GB ";
  };
  const auto cluster = [&](const std::string& attributes) {
    return on("<cluster id='c' prefix='n' suffix='' radical='0-2' speed='1Gf' core='4' bw='1GBps' lat='0s' " +
              attributes + "/>");
  };
  const std::string fast = "loopback_bw='10GBps' loopback_lat='0s'";
  CHECK(time_of(cluster(fast) + "nodes=2 ranks=8") == close_to(1));
  CHECK(time_of(cluster(fast) + "nodes=2 ranks=8 platform.placement=round-robin") == close_to(4));
  CHECK(time_of(cluster(fast) + "nodes=1 ranks=4") == close_to(0.1));  // a loopback is a fat pipe
  CHECK(time_of(cluster("") + "nodes=1 ranks=4") == close_to(4));      // without one, through the host's link
  CHECK(time_of(cluster(fast + " bb_bw='0.1GBps' bb_lat='0s' bb_sharing_policy='FATPIPE'") +
                "nodes=2 ranks=8 platform.placement=round-robin") == close_to(10));
  CHECK(time_of(cluster(fast) + "ranks=2 platform.placement_list=[2, 2]") == close_to(0.1));
  CHECK(result_of(cluster(fast) + "nodes=3")["ranks"] == 3);
  CHECK(result_of(cluster(fast) + "ranks=3")["nodes"] == 3);
  CHECK(result_of(cluster(fast) + "ranks=12")["nodes"] == 3);
  CHECK_CONTAINS(refusal_of(cluster(fast) + "ranks=13"), "has room for 12");

  CHECK(time_of(on("<zone id='z' routing='Full'><host id='a' speed='1f' core='3'/>"
                   "<link id='bus' bandwidth='2GBps' latency='1ms'/>"
                   "<route src='a' dst='a'><link_ctn id='bus'/></route></zone>") +
                "ranks=3") == close_to(1.501));
}

TEST_CASE("a SimGrid file's speeds are used host by host, and its settings are warned of") {
  const Folder folder;
  const std::string path =
      folder.write("p.xml", simgrid_file(R"(<config><prop id='network/model' value='CM02'/></config>
    <zone id='z' routing='Full'><host id='a' speed='4Gf'/><host id='b' speed='1Gf'/>
    <link id='l' bandwidth='1GBps' latency='0s'/><route src='a' dst='b'><link_ctn id='l'/></route></zone>)"));
  const Json result = result_of("platform=" + path + " schedule=" + folder.write("work.yaml", R"(
    {collective: custom, ranks: 2, rounds: [{operations: [{do: compute, from: 1, flops: 3e9}]}]})"));
  CHECK(result["time_s"] == close_to(3));
  CHECK_CONTAINS(run_cli("platform show " + path).err, "a setting of SimGrid's on line 4");
}

TEST_CASE("show gives the summary, a route and the links") {
  const Output output =
      run_cli("platform show parts/dgx-h100-hardware nodes=64 platform.fabric.oversubscription=4 --route 0,511,7");
  CHECK_CONTAINS(output.out, "512 ranks on 64 nodes");
  CHECK_CONTAINS(output.out, "bisection  3.104 TB/s");  // 256 NICs of 48.5 GB/s, over 4
  CHECK_CONTAINS(output.out, "node0.nic7 > leaf7");
  CHECK_CONTAINS(run_cli("platform show ideal --links").out, "switch > node1.nic0");
  for (const char* arguments : {"show", "show ideal --route 0,2", "show ideal size=1", "export ideal ranks=1000"})
    CHECK(run_cli(std::string("platform ") + arguments).status == 2);
}

TEST_CASE("names stay text in Graphviz") {
  if (!program_available("dot")) return;
  const Folder folder;
  const std::string path = folder.write("odd.yaml", R"(
bandwidth: 1GB/s
graph: {nodes: ['a"];x[', 'b\N&lt;'], links: [{between: ['a"];x[', 'b\N&lt;']}]})");
  const Output drawn = run_cli("platform show " + path + " --graphviz | dot -Tsvg");
  CHECK_CONTAINS(drawn.out, ">a&quot;];x[</text>");
  CHECK_CONTAINS(drawn.out, ">b\\N&amp;lt;</text>");
  CHECK_CONTAINS(drawn.out, ">1 GB/s</text>");
}

TEST_CASE("the manual's platforms work") {
  const Folder folder;
  const std::string manual = read_file(source_path("docs/platforms.md"));
  std::vector<Platform> platforms;
  for (size_t at = 0; (at = manual.find("```yaml\n", at)) != manual.npos;) {
    at += 8;
    const std::string text = manual.substr(at, manual.find("```", at) - at);
    CHECK(std::ranges::count(text, '\n') <= 20);
    platforms.push_back(platform_from_arguments(folder.write("example.yaml", text), {"nodes=2"}));
  }
  REQUIRE(platforms.size() > 1);
  CHECK(affinities(platforms[0].machine().node) == "0 0 1 1 2 2 3 3");
}

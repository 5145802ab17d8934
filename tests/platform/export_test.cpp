#include <fmt/core.h>

#include <random>
#include <regex>

#include "core/files.hpp"
#include "core/yaml.hpp"
#include "report/platform_simgrid.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"
#include "sweep/requests.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

std::string exported(const Folder& folder, const std::string& name, const std::vector<std::string>& keys) {
  return folder.write("p.xml", platform_simgrid_xml(platform_from_arguments(name, keys)));
}

std::string warnings_of(const std::string& platform) {
  return join(load_platform_spec(parse_yaml(platform, {.on_command_line = true})).foreign.warnings, "\n");
}

// Whether it runs, in the same time and over the same tiers, or is skipped on both.
bool runs_alike(const std::string& original, const std::string& read_back, const std::string& job) {
  INFO(original, " ", job);
  const Json before = results_of(original + " engine=fast " + job)[0];
  const Json after = results_of(read_back + " engine=fast " + job)[0];
  for (const char* field : {"nodes", "ranks", "selected", "settings", "bytes_by_tier", "skipped", "error"})
    CHECK_MESSAGE(after.value(field, Json()) == before.value(field, Json()), std::string(field));
  if (!before.contains("time_s") || !after.contains("time_s")) return false;
  CHECK(after["time_s"].get<double>() == close_to(before["time_s"], 1e-6));
  return true;
}

const std::vector<std::string> exported_jobs{"library=mpich collective=allreduce",
                                             "library=openmpi collective=alltoall",
                                             "library=mpich collective=reduce",
                                             "library=nccl collective=allreduce",
                                             "library=nccl collective=allgather",
                                             "library=nccl collective=alltoall",
                                             "algorithm=nccl-tree collective=allreduce",
                                             "library=nvshmem collective=broadcast",
                                             "algorithm=hierarchical collective=allreduce"};

}  // namespace

TEST_CASE("an exported platform gives the same times") {
  const Folder folder;
  std::mt19937 random(14);
  const auto one_of = [&](const std::vector<std::string>& choices) { return choices[random() % choices.size()]; };
  int compared = 0;
  for (const std::string& name : builtin_names("platform")) {
    const int devices = std::min(load_platform_spec(Value::scalar(name)).node.devices, 8);
    const std::string nodes = one_of({"nodes=2", "nodes=3"});
    const std::vector<std::string> keys{
        nodes, fmt::format("ranks_per_node={}", random() % 3 == 0 ? 1 + random() % devices : devices),
        one_of({"platform.placement=block", "platform.placement=round-robin", "platform.placement=random"}),
        one_of({"platform.fabric.nodes_per_leaf=1", "platform.routing=hash", "platform.efficiency=0.5",
                "platform.pxn=true", "platform.faults=[{rank: 1, speed: 0.25}]"})};
    const std::string read_back =
        fmt::format("platform={{base: {}, simgrid: {}}} {}", name, exported(folder, name, keys), nodes);
    CHECK(warnings_of(fmt::format("{{base: {}, simgrid: {}}}", name, folder.path("p.xml"))) == "");
    for (int job = 0; job < 3; ++job)
      compared += runs_alike("platform=" + name + " " + join(keys, " "), read_back,
                             one_of(exported_jobs) + one_of({" size=1KiB", " size=192KiB", " size=24MiB"}));
  }
  CHECK(compared > 40);
}

TEST_CASE("a job that leaves exported CPU nodes partly empty is told that its ranks keep their NICs") {
  const Folder folder;
  const std::string job =
      fmt::format("platform={{base: archer2, simgrid: {}}} nodes=2 collective=alltoall size=1KiB ranks=",
                  exported(folder, "archer2", {"nodes=2", "ranks_per_node=4"}));
  CHECK_CONTAINS(result_of(job + "4").value("warning", ""), "export it with ranks_per_node=2");
  CHECK_FALSE(result_of(job + "8").contains("warning"));
}

TEST_CASE("an export holds its base's faults, placement and graph, which then apply once") {
  const Folder folder;
  for (const char* text :
       {"base: dgx1-v100\nplacement: random\n"
        "faults: [{link: node0.gpu0 > node0.gpu3, dead: true}, {link: node1.nic0, speed: 0.5}, {device: 3, speed: "
        "0.5}]",
        "base: dgx-h100\nfaults: [{link: node1.nic2, dead: true}]", "base: tpu-v5p\ndcn.pods: 2",
        "base: dgx-h100\nplacement_list: [12, 0, 9, 3]",
        "base: parts/h100\nbandwidth: 25GB/s\nefficiency: 0.5\ngraph: {nodes: [{name: a, devices: 2}, {name: b, "
        "devices: 3}], "
        "switches: [s], links: [{between: [a, a], tier: near}, {between: [a, s]}, {between: [b, s]}]}"}) {
    const std::string base = folder.write("base.yaml", text);
    const std::string read_back =
        fmt::format("platform={{base: {}, simgrid: {}}} nodes=2", base, exported(folder, base, {"nodes=2"}));
    for (const char* job :
         {"library=mpich collective=allreduce size=6MiB", "library=nccl collective=allreduce size=6MiB"})
      CHECK(runs_alike("platform=" + base + " nodes=2", read_back, job));
  }
}

TEST_CASE("an exported file may be edited, and says when the times cannot be the same") {
  const Folder folder;
  const std::string job = " ranks=2 collective=sendrecv algorithm=direct size=1GB";
  const std::string path = exported(folder, "ideal", {"nodes=2", "platform.efficiency=0.5", "platform.latency=0us"});
  const std::string text = read_file(path);
  const auto edited = [&](const std::string& pattern, const std::string& replacement) {
    return "platform=" + folder.write("edited.xml", std::regex_replace(text, std::regex(pattern), replacement)) + job;
  };
  CHECK(time_of("platform=" + path + job) == close_to(0.08));
  CHECK(time_of("platform=" + path + job + " platform.efficiency=0.5") == close_to(0.16));
  CHECK(time_of(edited("12500000000Bps", "1GBps")) == close_to(1));
  // Without the properties, too, the base's efficiency is not applied again.
  const std::string base = folder.write("base.yaml", "base: ideal\nefficiency: 0.5");
  const std::string bare = folder.write("bare.xml", std::regex_replace(text, std::regex("<prop .*/>"), ""));
  CHECK(time_of("platform={base: " + base + ", simgrid: " + bare + "}" + job) == close_to(0.08));

  CHECK(warnings_of(path) == "");
  CHECK_CONTAINS(warnings_of("{base: cpu-ethernet, simgrid: " + path + "}"),
                 "exported from 'ideal' with other software costs");
  CHECK_CONTAINS(warnings_of("{base: " + path + ", bandwidth: 1GB/s}"), "'bandwidth' does not change");
  CHECK_CONTAINS(refusal_of(edited("node: 1,", "node: 0,")), "an earlier host has the same slot");
  CHECK_CONTAINS(refusal_of(edited("device: 0,", "device: 1,")), "no such slot");
  CHECK_CONTAINS(refusal_of(edited("collsim/seat", "other")), "needs one core and the property collsim/seat");

  const std::string gpus = read_file(exported(folder, "dgx-h100", {"nodes=2", "ranks_per_node=1"}));
  folder.write("bare.xml", std::regex_replace(gpus, std::regex("<prop [^>]*>"), ""));
  CHECK_CONTAINS(warnings_of(bare), "export it again");
}

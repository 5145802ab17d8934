#include <fmt/core.h>

#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim::test;

namespace {

void build_smpi_ring(const Folder& folder) {
  const Output built =
      run_shell(fmt::format("smpicc -O1 '{}' -o '{}'", source_path("tests/oracles/smpi_ring.c"), folder.path("ring")));
  REQUIRE_MESSAGE(built.status == 0, built.err);
}

// Of blocks of 64 MiB, on the folder's platform.xml.
double smpi_ring_time(const Folder& folder, const std::string& options) {
  const Output run = run_shell(
      fmt::format("cd '{}' && smpirun {} -platform platform.xml --cfg=network/model:CM02 --cfg=network/crosstraffic:0 "
                  "--cfg=network/TCP-gamma:1e30 --cfg=smpi/simulate-computation:no ./ring {}",
                  folder.path(), options, 64 << 20));
  REQUIRE_MESSAGE(run.status == 0, run.err);
  return std::stod(run.out);
}

}  // namespace

TEST_CASE("an MPI ring under smpirun, on an exported platform, takes collsim's time") {
  if (!program_available("smpicc") || !program_available("smpirun")) return;
  const Folder folder;
  build_smpi_ring(folder);

  // One is bound by a NIC, one by a NIC that two GPUs share, and one by oversubscribed uplinks.
  for (const auto& machine : std::vector<std::pair<std::string, std::string>>{
           {"dgx-h100", "nodes=2"},
           {"dgx1-v100", "nodes=2 platform.placement=round-robin"},
           {"cpu-infiniband",
            "nodes=4 ranks_per_node=4 platform.placement=round-robin platform.fabric.nodes_per_leaf=2 "
            "platform.fabric.oversubscription=8"}}) {
    const std::string platform = machine.first + " " + machine.second;
    REQUIRE(run_cli("platform export " + platform + " -o " + folder.path("platform.xml")).status == 0);
    const double simulated = smpi_ring_time(folder, "-np 16");
    const double predicted =
        time_of("platform=" + platform + " platform.copy_rate=unlimited collective=allgather algorithm=ring size=1GiB");
    MESSAGE(platform, ": smpirun ", simulated, " s, collsim ", predicted, " s");
    CHECK(predicted == close_to(simulated, 0.01));
  }
}

TEST_CASE("an MPI ring under smpirun, on hosts with several cores, takes collsim's time") {
  if (!program_available("smpicc") || !program_available("smpirun")) return;
  const Folder folder;
  build_smpi_ring(folder);
  folder.write("hosts", "n0:4\nn1:4\n");
  const std::string cluster = "<cluster id='c' prefix='n' suffix='' radical='0-1' speed='1Gf' core='4' lat='1us' ";
  for (const std::string& body :
       {cluster + "bw='1GBps' loopback_bw='10GBps' loopback_lat='1us'/>",
        cluster + "bw='10GBps' loopback_bw='1GBps' loopback_lat='1us'/>", cluster + "bw='1GBps'/>",
        std::string(
            "<zone id='z' routing='Full'><host id='n0' speed='1Gf' core='4'/><host id='n1' speed='1Gf' core='4'/>"
            "<link id='l' bandwidth='100GBps' latency='0s'/><route src='n0' dst='n1'><link_ctn "
            "id='l'/></route></zone>")}) {
    const std::string path =
        folder.write("platform.xml",
                     "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
                     "<platform version='4.1'>" +
                         body + "</platform>");
    INFO(body);
    CHECK(time_of("platform=" + path + " nodes=2 ranks=8 collective=allgather algorithm=ring size=512MiB") ==
          close_to(smpi_ring_time(folder, "-np 8 -hostfile hosts"), 0.01));
  }
}

#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim::test;

TEST_CASE("an MPI ring under smpirun, on an exported platform, takes collsim's time") {
  if (!program_available("smpicc") || !program_available("smpirun")) return;
  const Folder folder;
  const Output built =
      run_shell(fmt::format("smpicc -O1 '{}' -o '{}'", source_path("tests/oracles/smpi_ring.c"), folder.path("ring")));
  REQUIRE_MESSAGE(built.status == 0, built.err);

  // One is bound by a NIC, one by a NIC that two GPUs share, and one by oversubscribed uplinks.
  for (const auto& machine : std::vector<std::pair<std::string, std::string>>{
           {"dgx-h100", "nodes=2"},
           {"dgx1-v100", "nodes=2 platform.placement=round-robin"},
           {"cpu-infiniband",
            "nodes=4 ranks_per_node=4 platform.placement=round-robin platform.fabric.nodes_per_leaf=2 "
            "platform.fabric.oversubscription=8"}}) {
    const std::string platform = machine.first + " " + machine.second;
    REQUIRE(run_cli("platform export " + platform + " -o " + folder.path("platform.xml")).status == 0);
    const Output run = run_shell(
        fmt::format("cd '{}' && smpirun -np 16 -platform platform.xml --cfg=network/model:CM02 "
                    "--cfg=network/crosstraffic:0 --cfg=network/TCP-gamma:1e30 --cfg=smpi/simulate-computation:no "
                    "./ring {}",
                    folder.path(), 64 << 20));
    REQUIRE_MESSAGE(run.status == 0, run.err);
    const double predicted =
        time_of("platform=" + platform + " platform.copy_rate=unlimited collective=allgather algorithm=ring size=1GiB");
    MESSAGE(platform, ": smpirun ", std::stod(run.out), " s, collsim ", predicted, " s");
    CHECK(predicted == close_to(std::stod(run.out), 0.01));
  }
}

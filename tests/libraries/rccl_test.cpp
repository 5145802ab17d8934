#include <fmt/core.h>

#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

const std::string on_amd = "platform=mi300x engine=fast ";

std::string rccl_choice(const std::string& keys) {
  const Json result = result_of(on_amd + "library=nccl " + keys);
  return result["selected"].get<std::string>() + " " + result["settings"]["protocol"].get<std::string>();
}

}  // namespace

TEST_CASE("rccl is another name for nccl") {
  const std::string run = on_amd + "nodes=2 collective=allreduce size=1MiB ";
  const double time = time_of(run + "library=nccl");
  CHECK(time_of(run + "library=rccl") == time);
  CHECK(time_of(run + "algorithm=rccl") == time);
  CHECK(result_of(run + "algorithm=rccl-ring")["selected"] == "nccl-ring");
  CHECK_CONTAINS(result_of(run + "library=nccl")["rule"].get<std::string>(), "RCCL");
}

TEST_CASE("RCCL's rings use every link of a mesh equally, within a node and between nodes") {
  const std::string run = on_amd +
                          "platform.node.bandwidth=10GB/s platform.node.efficiency=1 collective=allreduce "
                          "algorithm=nccl-ring size=8GiB ";
  for (const int gpus : {2, 3, 4, 5, 6, 8}) {
    INFO(gpus, " GPUs");
    CHECK(result_of(fmt::format("{} nodes=1 ranks={}", run, gpus))["busbw_GBps"] == close_to(10 * (gpus - 1), 0.02));
    // Between nodes a ring has one hop fewer in each, which leaves room for one more ring.
    for (const int nodes : {2, 3})
      if (gpus % 2 == 0)
        CHECK(result_of(fmt::format("{} nodes={} ranks_per_node={}", run, nodes, gpus))["busbw_GBps"] ==
              close_to(10 * gpus, 0.03));
  }
}

TEST_CASE("RCCL has its own channels on one node") {
  for (const auto& [gpus, channels] : {std::pair(2, 32), std::pair(4, 24), std::pair(8, 56)})
    CHECK(result_of(fmt::format("{} nodes=1 ranks={} collective=allreduce library=nccl size=1GiB", on_amd,
                                gpus))["settings"]["channels"] == channels);
}

TEST_CASE("RCCL takes all-pairs where its MSCCL schedules fit, and has no LL128 or PAT") {
  const std::string node = "nodes=1 collective=allreduce ";
  CHECK(rccl_choice(node + "size=256KiB") == "rccl-allpairs ll");
  CHECK(rccl_choice(node + "size=512KiB") == "rccl-allpairs simple");
  CHECK(rccl_choice(node + "size=12MiB") == "rccl-allpairs simple");
  CHECK(rccl_choice(node + "size=12MiB buffers=in-place") == "nccl-ring simple");
  CHECK(rccl_choice(node + "count=1000").starts_with("nccl-"));
  CHECK(rccl_choice(node + "size=17MiB") == "nccl-ring simple");
  CHECK(rccl_choice(node + "size=1MiB platform.software.nccl.msccl=false").starts_with("nccl-"));
  CHECK(rccl_choice(node + "size=1MiB ranks=4").starts_with("nccl-"));
  CHECK(rccl_choice("nodes=1 collective=alltoall size=32MiB") == "rccl-allpairs simple");
  CHECK(rccl_choice("nodes=1 collective=alltoall size=64MiB").starts_with("nccl-p2p"));
  CHECK(rccl_choice("nodes=4 collective=allreduce size=64KiB") == "nccl-tree ll");
  CHECK(rccl_choice("nodes=4 collective=allreduce size=16MiB") == "nccl-tree simple");
  CHECK(rccl_choice("nodes=4 collective=allreduce size=4GiB") == "nccl-ring simple");
  CHECK(rccl_choice("nodes=8 ranks=8 collective=allgather size=1KiB").starts_with("nccl-ring"));
  CHECK_CONTAINS(refusal_of("platform=dgx-h100 size=1MiB algorithm=rccl-allpairs " + node), "AMD GPUs");
}

// From rccl-tests' logs in hisohara/ai-scripts and Oracle's GPU quickstarts. No run on several nodes is in a fit.
TEST_CASE("large allreduces on several nodes come within 10 % of published runs") {
  struct Run {
    const char* platform;
    int nodes;
    double seconds;
  };
  for (const Run run :
       {Run{"mi300x", 2, 45224e-6}, Run{"mi300x", 4, 47563e-6}, Run{"mi300x", 8, 48321e-6}, Run{"mi355x", 2, 43674e-6}})
    CHECK(time_of(fmt::format("platform={} nodes={} collective=allreduce library=rccl size=8GiB engine=fast",
                              run.platform, run.nodes)) == close_to(run.seconds, 0.1));
}

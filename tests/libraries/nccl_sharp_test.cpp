#include <fmt/core.h>

#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

const std::string with_sharp = "platform=dgx-h100 platform.fabric.sharp=true collective=allreduce engine=fast ";
const std::array sharp_algorithms{"nccl-collnet-direct", "nccl-collnet-chain", "nccl-nvls"};
const std::string with_windows = "platform=dgx-h100 ranks=8 platform.software.nccl.symmetric.enabled=true ";

}  // namespace

TEST_CASE("with SHARP each rank's NIC sends its share once, however many nodes there are") {
  for (const std::string name : sharp_algorithms)
    for (const int nodes : {2, 5}) {
      INFO(name, " on ", nodes);
      const Json result = result_of(fmt::format("{} nodes={} size=64MiB algorithm={}", with_sharp, nodes, name));
      CHECK(result["verified"] == true);
      CHECK(result["bytes_by_tier"]["infiniband"] == int64_t{nodes} * (64 << 20));
    }
}

TEST_CASE("on slow NICs, SHARP takes the size over their rate, even through oversubscribed spines") {
  // Each leaf sums its four nodes, and so needs a quarter of their rate to the spines.
  const std::string slow =
      "platform.bandwidth=5GB/s platform.efficiency=1 platform.fabric.nodes_per_leaf=4 "
      "platform.fabric.oversubscription=4 nodes=8 size=4GiB algorithm=";
  for (const std::string name : sharp_algorithms) {
    INFO(name);
    CHECK(time_of(fmt::format("{}{}{}", with_sharp, slow, name)) == close_to(4.295 / (8 * 5), 0.02));
  }
}

TEST_CASE("where routes are hashed, a leaf sends its sum up one link") {
  // Eight groups that each took many of a leaf's 16 uplinks would share them several times over.
  const std::string hashed =
      "platform.bandwidth=5GB/s platform.efficiency=1 platform.fabric.nodes_per_leaf=2 "
      "platform.fabric.rails=false platform.routing=hash nodes=16 size=1GiB algorithm=nccl-nvls";
  const Json result = result_of(with_sharp + hashed);
  CHECK(result["busiest_links"][0]["bytes"] <= 3 * (128 << 20));
}

TEST_CASE("SHARP's latency does not grow with the nodes under one switch") {
  const std::string small = with_sharp + "size=1KiB algorithm=nccl-collnet-direct ";
  CHECK(time_of(small + "nodes=16") == close_to(time_of(small + "nodes=2")));
  CHECK(time_of(small + "nodes=2 platform.latency=12us") - time_of(small + "nodes=2") == close_to(10e-6, 1e-3));
}

TEST_CASE("without SHARP, or on one node, CollNet says what it needs") {
  for (const std::string name : sharp_algorithms)
    CHECK_CONTAINS(refusal_of("platform=dgx-h100 nodes=2 collective=allreduce size=1MiB algorithm=" + name),
                   "platform.fabric.sharp=true");
  CHECK_CONTAINS(refusal_of(with_sharp + "nodes=1 size=1MiB algorithm=nccl-collnet-chain"), "several nodes");
  CHECK_CONTAINS(refusal_of("platform=perlmutter platform.fabric.sharp=true collective=allreduce nodes=2 size=1MiB "
                            "algorithm=nccl-collnet-direct"),
                 "NVSwitch");
}

TEST_CASE("symmetric kernels replace the others where the buffers are registered, and one serves the call") {
  const auto kernel = [](const std::string& keys) -> std::string {
    const Json result = result_of(with_windows + "library=nccl engine=fast " + keys);
    return result["selected"] == "nccl-symmetric" ? result["settings"]["kernel"] : "none";
  };
  CHECK(kernel("collective=allreduce size=1KiB").starts_with("ll"));
  CHECK(kernel("collective=allreduce size=1GiB") == "multicast");
  CHECK(kernel("collective=allreduce size=1GiB platform.software.nccl.nvls.enabled=false") == "load-store");
  CHECK(kernel("collective=allgather size=1GiB dtype=int32") != "none");
  for (const char* other : {"dtype=int32", "dtype=float64", "nodes=2", "platform.software.nccl.version=2.26"})
    CHECK_MESSAGE(kernel(fmt::format("collective=allreduce size=1KiB {}", other)) == "none", std::string(other));
}

TEST_CASE("each symmetric kernel is proved, and a large one takes its bytes over the port's rate") {
  for (const Json& result : results_of(with_windows + "algorithm=nccl-symmetric collective=[allreduce, allgather] "
                                                      "algorithm.kernel=[ll, ll-multicast, load-store, multicast] "
                                                      "buffers=[in-place, out-of-place] count=[3, 1000003]"))
    CHECK(result["verified"] == true);
  const std::string large = with_windows +
                            "platform.node.efficiency=1 platform.software.nccl.nvls.efficiency=1 collective=allreduce "
                            "size=4GiB algorithm=nccl-symmetric algorithm.channels=64 algorithm.kernel=";
  CHECK(time_of(large + "load-store") == close_to(4.295 * 2 * 7 / 8 / 450, 0.01));
  CHECK(time_of(large + "multicast") == close_to(4.295 * 9 / 8 / 450, 0.03));
}

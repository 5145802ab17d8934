#include <fmt/core.h>

#include "algorithms/registry.hpp"
#include "check/check.hpp"
#include "support/environment.hpp"
#include "support/problems.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

const std::string four_by_four = "platform=cpu-infiniband nodes=4 ranks_per_node=4 ";
const std::string release_5 = "library=openmpi platform.software.openmpi.version=5.0.7 ";

int64_t bytes_between_nodes(const Json& result) {
  int64_t bytes = 0;
  for (const Json& pair : result["traffic"])
    if (pair["src"].get<int>() / 4 != pair["dst"].get<int>() / 4) bytes += pair["bytes"].get<int64_t>();
  return bytes;
}

}  // namespace

TEST_CASE("Open MPI takes HAN from release 5, where ranks share several nodes") {
  const std::string call = "collective=broadcast size=1KiB ";
  CHECK(result_of(four_by_four + release_5 + call)["selected"] == "openmpi-han");
  CHECK(result_of(four_by_four + "library=openmpi " + call)["selected"] == "knomial");
  for (const char* job : {"nodes=1 ranks=16", "nodes=16 ranks=16", "nodes=4 ranks=17"})
    CHECK(result_of(fmt::format("platform=cpu-infiniband {}{}{}", release_5, call, job))["selected"] == "knomial");
  CHECK_CONTAINS(refusal_of(four_by_four + call + "platform.software.openmpi.version=6.0"), "Open MPI 4 or 5");
}

TEST_CASE("rules, which turn HAN off, are not tuned against it") {
  const Output tuned =
      run_cli("tune " + four_by_four + release_5 + "collective=broadcast --export openmpi --release 5.0");
  CHECK(tuned.status == 2);
  CHECK_CONTAINS(tuned.err, "only with HAN off");
}

TEST_CASE("HAN is proved in many segments, in place, and with ranks dealt to the nodes in turn") {
  for (const Algorithm& algorithm : registry()) {
    if (algorithm.name != "openmpi-han") continue;
    for (const int nodes : {2, 3, 6})
      for (const bool is_cyclic : {false, true})
        for (const auto mode : {Layout::Mode::out_of_place, Layout::Mode::in_place}) {
          INFO(name_of(algorithm.collective), " on ", nodes);
          Problem problem = problem_for(algorithm, {algorithm.collective, 3 * nodes, 90'000, 4_B, 4, {mode}});
          problem.library = Library::openmpi;
          for (Rank rank = 0; rank < 3 * nodes; ++rank)
            problem.machine.slots[rank].node = is_cyclic ? rank % nodes : rank / 3;
          CHECK(error_of([&] { check(make_plan(algorithm, problem).schedule()); }) == "");
        }
  }
}

TEST_CASE("HAN's stages overlap, so that the slower level sets the time") {
  // Of 64 segments on 2 nodes of 2 ranks, one crosses the network alone, and one a node.
  const double segment = 65536 / 1e9;
  CHECK(time_of("platform={base: ideal, latency: 0us, bandwidth: 1GB/s, node: {devices: 2, bandwidth: 1GB/s, "
                "latency: 0us}} nodes=2 ranks=4 collective=broadcast size=4MiB algorithm=openmpi-han") ==
        close_to(65 * segment));
}

TEST_CASE("a vendor's MPICH sends each byte between two nodes only once") {
  for (const std::string library : {"intelmpi", "cray-mpich"}) {
    const std::string job = fmt::format("{}library={} size=1KiB collective=", four_by_four, library);
    CHECK(result_of(job + "broadcast")["library"] == library);
    CHECK(bytes_between_nodes(result_of(job + "broadcast root=5")) == 3 * 1024);
    CHECK(bytes_between_nodes(result_of(job + "allreduce")) == 2 * 3 * 1024);
    CHECK(bytes_between_nodes(result_of(job + "allgather")) == 3 * 1024);
    CHECK(result_of(job + "alltoall")["selected"] == "bruck");
  }
  CHECK(result_of(
            "platform=cpu-infiniband nodes=4 ranks=4 library=intelmpi collective=allreduce size=1KiB")["selected"] ==
        "rabenseifner");
}

TEST_CASE("`all` covers a vendor's MPICH only if it is named") {
  const std::string all = "platform=ideal ranks=2 collective=gather size=8 algorithm=all";
  for (const Json& result : results_of(all)) CHECK(result["library"] != "intelmpi");
  CHECK(results_of(all + " library=intelmpi").size() == results_of(all + " library=mpich").size());
}

#include "oracles/openmpi_calls.hpp"
#include "oracles/real_mpi.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// HAN makes its communicators in the first calls, of which there are two kinds.
constexpr size_t warm_ups = 2;

void add_han_calls(std::vector<RealCall>& calls, int ranks) {
  const Count three_segments = 2 * 16384 + 101;
  for (const char* collective : {"allgather", "allreduce"}) calls.push_back({ranks, collective, 1});
  for (const char* collective : {"allreduce", "reduce", "broadcast"})
    for (const Count count : {Count{1}, Count{101}, three_segments}) calls.push_back({ranks, collective, count, 3});
  for (const char* collective : {"allgather", "gather", "scatter", "barrier", "alltoall", "gatherv", "scatterv"})
    calls.push_back({ranks, collective, 11, 3});
}

Traffic traffic_under_release_5(const RealCall& real, const std::function<int(Rank)>& node_of) {
  const Collective collective = as::collective().parse(Value::scalar(real.collective));
  const Rank root = definition_of(collective).has_root() ? real.root : 0;
  const Call call{collective, real.ranks, collective == Collective::barrier ? 0 : real.count, 4_B, root};
  const Algorithm& selector = *find_algorithm(collective, "openmpi");
  Problem problem = problem_for(selector, call, "{base: ideal, software: {openmpi: {version: 5.0}}}");
  for (Rank rank = 0; rank < real.ranks; ++rank) problem.machine.slots[rank].node = node_of(rank);
  const Plan plan = make_plan(selector, problem);
  Traffic traffic = count_traffic(plan.schedule());
  const auto add = [&](Rank from, Rank to, Bytes bytes) {
    traffic[{from, to}].bytes += bytes;
    ++traffic[{from, to}].messages;
  };
  // After a barrier, the program's root tells the others when it came.
  for (Rank rank = 0; rank < real.ranks && collective == Collective::barrier; ++rank) add(real.root, rank, 8_B);
  // Each time that HAN steps aside, the leaders of 2, 2 and 1 ranks have first compared their nodes, and told the rest.
  if (plan.algorithm->name != "openmpi-han" && find_algorithm(collective, "openmpi-han"))
    for (const Rank leader : {0, 2}) {
      add(leader, leader + 2, 12_B);
      add(leader + 2, leader, 12_B);
      add(leader, leader + 1, 8_B);
    }
  return traffic;
}

void compare_with_han(const std::vector<int>& job_sizes, int nodes, bool is_cyclic) {
  const RealMpi openmpi(Library::openmpi, "5.0");
  if (!openmpi.is_available() || !can_mock_nodes()) return;
  std::vector<RealCall> calls;
  for (const int ranks : job_sizes) add_han_calls(calls, ranks);
  const RealRun run = openmpi.run(calls, is_cyclic ? "mpirun --map-by node --rank-by node" : "mpirun", nodes);
  // After calls on nodes of unequal sizes, 5.0 crashes in MPI_Finalize. So the logs tell whether it ran, not its
  // status.
  REQUIRE_MESSAGE(!run.traffic.back().empty(), run.output.err);
  CHECK(run.wrong.empty());
  const int per_node = job_sizes.back() / nodes;
  for (size_t i = 0; i < calls.size(); ++i) {
    if (i % (calls.size() / job_sizes.size()) < warm_ups) continue;
    INFO(calls[i].line());
    const auto node_of = [&](Rank rank) { return is_cyclic ? rank % nodes : rank / per_node; };
    CHECK(to_text(traffic_under_release_5(calls[i], node_of)) == to_text(run.traffic[i]));
  }
}

}  // namespace

TEST_CASE("release 5 sends what Open MPI 5.0 does on 2, 3 and 5 nodes, and on nodes of unequal sizes") {
  compare_with_han({4, 5, 6, 10}, 5, false);
}

TEST_CASE("and where ranks are dealt to the nodes in turn") { compare_with_han({8}, 2, true); }

#include <fmt/core.h>

#include "algorithms/mpi/forecast.hpp"
#include "algorithms/mpi/mpi.hpp"
#include "algorithms/plan.hpp"
#include "support/environment.hpp"
#include "support/problems.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

TEST_CASE("whatever is past a limit is refused within 200 MiB, with the cause") {
  const Folder folder;
  std::string bomb = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int i = 1; i < 12; ++i)
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  folder.write("bomb.yaml", bomb);
  folder.write("deep.yaml", "size: " + std::string(100'000, '['));
  folder.write("long.yaml", "size: [" + std::string(3'000'000, ',') + "]");
  folder.write("a.yaml", "base: b.yaml");
  folder.write("b.yaml", "base: a.yaml");
  const std::string ring = "collective=allreduce algorithm=ring ";
  for (const auto& row : std::vector<std::array<std::string, 2>>{
           {"bomb.yaml", "more than 300000 values"},
           {"deep.yaml", "deep.yaml"},
           {"long.yaml", "more than 300000 values"},
           {"/dev/zero", "is larger than"},
           {ring + "ranks=2 size=8 platform=a.yaml", "cycle"},
           {ring + "ranks=2 'size={from: 0, to: 8, factor: 2}'", "never ends"},
           {ring + "'ranks={from: 2, to: 999, step: 1}' 'size={from: 1, to: 999, step: 1}'", "the limit is 100000"},
           {ring + "ranks=2 count=9223372036854775807", "too large"},
           {ring + "ranks=1000 size=1000000GiB", "may hold at most"},
           {ring + "ranks=2 size=8 platform.bandwidth=nanGB/s", "needs a rate"},
           {ring + "ranks=2 size=8 platform.bandwidth=0GB/s", "above zero"},
           {ring + "ranks=2 size=8 platform.bandwidth=-1GB/s", "not below zero"},
           {ring + "ranks=5000000 size=8", "from 1 to 4194304"},
           {ring + "ranks=20000 size=1GiB", "about 800 million operations"},
           {ring + "ranks=4000 size=1GiB", "of memory"},
           {"collective=alltoall algorithm=nccl platform=dgx-h100 nodes=4096 count=1", "million operations"}}) {
    CAPTURE(row[0]);
    const Output output = run_shell(fmt::format("cd {}; ulimit -v 204800; {} run {}", folder.path(), binary(), row[0]));
    CHECK(output.status == 2);
    CHECK_CONTAINS(output.err, row[1]);
  }
}

TEST_CASE("the forecast of an MPI schedule's size is close, and never far above it") {
  for (const Algorithm& algorithm : mpi_algorithms()) {
    if (!algorithm.build) continue;
    CAPTURE(algorithm.name);
    CAPTURE(name_of(algorithm.collective));
    const Problem problem = problem_for(algorithm, {algorithm.collective, 400, 400}, "ideal");
    Plan plan;
    if (!error_of([&] { plan = make_plan(algorithm, problem); }).empty()) continue;
    const double ratio = mpi::forecast_operations(algorithm.build, plan.problem) / plan.schedule().operations.size();
    CHECK(ratio < 1.25);
    CHECK(ratio > 0.5);
  }
}

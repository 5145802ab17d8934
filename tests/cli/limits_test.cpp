#include <fmt/core.h>

#include <iterator>
#include <sstream>

#include "algorithms/plan.hpp"
#include "algorithms/textbook.hpp"
#include "run/simulate.hpp"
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

TEST_CASE("what cannot fit is refused before memory runs out, with the remedy for that input") {
  const Folder folder;
  std::string program = "{ranks: 200, count: 200, algorithm: ring, steps: [";
  for (int step = 0; step < 500; ++step) program += "{collective: allreduce}, ";
  folder.write("long.yaml", program + "]}");
  const std::string gpus = "run platform=dgx-h100 collective=allreduce ";
  const std::string segments = "collective=broadcast algorithm=binomial ranks=64 size=1MiB algorithm.segment=4";
  struct Row {
    std::string arguments;
    std::string remedy;
    bool ranks_are_a_cause = false;
  };
  for (const Row& row : std::vector<Row>{
           {"run collective=summa ranks=16 summa.tiles=200x200x200", "fewer and larger tiles"},
           {"run collective=summa ranks=4 summa.tiles=1x1x9000000", "fewer and larger tiles"},
           {"schedule collective=summa ranks=4 summa.tiles=110x110x110", "fewer and larger tiles"},
           {"run " + segments, "a larger segment"},
           {"explain " + segments, "a larger segment"},
           {gpus + "nodes=4 size=1MiB algorithm=hierarchical algorithm.form=leaders algorithm.node=binary:segment=4",
            "a larger segment"},
           {gpus + "nodes=4 size=512GiB algorithm=nccl-ring algorithm.replay=chunks",
            "leave out the algorithm's replay"},
           {gpus + "nodes=4 size=512GiB algorithm=nccl-tree algorithm.replay=chunks",
            "leave out the algorithm's replay"},
           {"run collective=gather algorithm=linear ranks=1024 count=1 iterations=100000 platform=cpu-infiniband "
            "engine=fast",
            "fewer iterations"},
           {"run collective=alltoall algorithm=pairwise ranks=900 count=1 --no-check --detail", "leave out --detail"},
           {"run long.yaml", "fewer steps", true},
           {"run collective=allgather algorithm=ring ranks=1100 count=1 --trace t.json", "in place of --trace", true},
           {"run collective=allreduce algorithm=ring ranks=5000 count=5000", "such as recursive-doubling", true},
           {"run collective=alltoall algorithm=linear ranks=9000 count=1", "such as bruck", true},
           {"run collective=alltoall ranks=8000 count=1 alltoall.skew=1", "fewer ranks", true},
           {"run collective=sendrecv ranks=4000000 count=1", "fewer ranks", true}}) {
    CAPTURE(row.arguments);
    const Output output =
        run_shell(fmt::format("cd {}; ulimit -v 409600; {} {}", folder.path(), binary(), row.arguments));
    CHECK(output.status == 2);
    CHECK(output.out.empty());
    CHECK_CONTAINS(output.err, row.remedy);
    CHECK_MESSAGE(output.err.find("out of memory") == std::string::npos, output.err);
    CHECK_MESSAGE((output.err.find("fewer ranks") != std::string::npos) == row.ranks_are_a_cause, output.err);
  }
}

TEST_CASE("the least size of a schedule that is cut into parts is near the real one, and hardly ever above it") {
  const std::string chunks = "platform=dgx-h100 nodes=2 size=256MiB algorithm.replay=chunks ";
  for (const std::string& keys : std::vector<std::string>{
           "collective=[reduce,broadcast] algorithm=[binomial,pipeline] ranks=13 count=999 algorithm.segment=[8,100]",
           "collective=allreduce algorithm=segmented-ring ranks=5 count=999 algorithm.segment=8",
           chunks + "collective=[allreduce,allgather,broadcast] algorithm=nccl-ring algorithm.protocol=[ll128,simple]",
           chunks + "collective=allreduce algorithm=nccl-tree algorithm.protocol=[ll128,simple]"}) {
    std::istringstream words(keys);
    for (const Request& point : requests_in({.assignments = {std::istream_iterator<std::string>(words), {}}})) {
      CAPTURE(to_string(point.written));
      const Work work = *prepare(point).work;
      const double ratio =
          work.plan->algorithm->expected_operations(*work.plan) / static_cast<double>(work.schedule.operations.size());
      CHECK(ratio < 1.1);
      CHECK(ratio > 0.3);
    }
  }
}

TEST_CASE("the forecast of a textbook schedule's size is close, and never far above it") {
  for (const Algorithm& algorithm : textbook::all_algorithms()) {
    if (!algorithm.build) continue;
    CAPTURE(algorithm.name);
    CAPTURE(name_of(algorithm.collective));
    const Problem problem = problem_for(algorithm, {algorithm.collective, 400, 400}, "ideal");
    Plan plan;
    if (!error_of([&] { plan = make_plan(algorithm, problem); }).empty()) continue;
    const double ratio = textbook::forecast_operations(plan) / plan.schedule().operations.size();
    CHECK(ratio < 1.25);
    CHECK(ratio > 0.5);
  }
}

#include "core/files.hpp"
#include "core/names.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// On `ideal`, a ring allreduce of 2 ranks takes 2 (2 us + size / 2 / 25 GB/s): 5, 14, 104, 404 and 4004 us.
const std::string measured_rings = R"(collective,algorithm,nodes,ranks,size_bytes,time_us,library
allreduce,ring,2,2,25000,5,mpich
allreduce,ring,2,2,250000,17.5,mpich
allreduce,ring,2,2,2500000,80,mpich
allreduce,ring,2,2,10000000,1010,mpich
allreduce,ring,2,2,100000000,3640,mpich
allreduce,spiral,2,2,8,1,mpich
)";

}  // namespace

TEST_CASE("compare gives each row's prediction, and the errors overall and by size") {
  const Folder folder;
  const std::string command = "compare " + folder.write("t.csv", measured_rings) + " platform=ideal";
  const Output output = run_cli(command + " --format json -j 1");
  REQUIRE_MESSAGE(output.status == 0, output.err);
  CHECK(output.err == "warning: 1 row left out: unknown algorithm 'spiral' for allreduce\n");
  CHECK(run_cli(command + " --format json -j 3").out == output.out);

  const Json comparison = Json::parse(output.out);
  const Json& slow = comparison["points"][3];
  CHECK(slow["predicted_s"] == close_to(404e-6));
  CHECK(slow["measured_s"] == close_to(1010e-6));
  CHECK(Json{slow["collective"], slow["algorithm"], slow["nodes"], slow["ranks"], slow["size_bytes"], slow["file"],
             slow["line"], slow["slow"]} == Json{"allreduce", "ring", 2, 2, 10000000, folder.path("t.csv"), 5, true});
  // The deviations are 0, -0.2, 0.3, -0.6 and 0.1.
  CHECK(comparison["median_error"] == close_to(0.2));
  CHECK(comparison["p90_error"] == close_to(0.3 + 0.6 * (0.6 - 0.3)));
  CHECK(comparison["slow_rows"] == 1);
  REQUIRE(comparison["by_size"].size() == 4);
  CHECK(comparison["by_size"][1]["median_error"] == close_to(0.25));
  CHECK(comparison["by_size"][1]["bias"] == close_to(0.05));
  CHECK(comparison["by_log"][0]["rows"] == 5);

  const std::string table = run_cli(command).out;
  for (const char* part : {"-60.0 %", "20.0 %", "1 row takes more than 2 times", "t.csv:5"})
    CHECK_CONTAINS(table, part);
  CHECK(std::ranges::count(run_cli(command + " --format csv").out, '\n') == 6);
}

TEST_CASE("a log's row is predicted as run predicts it under that benchmark") {
  const Folder folder;
  const std::string log = folder.write("b.log",
                                       "# nThread 1 nGpus 1 warmup iters: 1 iters: 7\n"
                                       "65536 16384 float none 1 10.00 6.55 6.55 0 10.00 6.55 6.55 0\n");
  const Output output = run_cli("compare " + log + " platform=dgx-a100 nodes=2 --format json");
  REQUIRE_MESSAGE(output.status == 0, output.err);
  const std::string point = "platform=dgx-a100 nodes=2 collective=broadcast library=nccl size=64KiB root=1 engine=fast";
  const double predicted = Json::parse(output.out)["points"][0]["predicted_s"];
  CHECK(predicted == close_to(time_of(point + " iterations=7 timing=mean")));
  CHECK(predicted < time_of(point));
}

TEST_CASE("compare's exit status tells unusable input from rows that failed") {
  const Folder folder;
  const std::string table = folder.write("t.csv", measured_rings);
  const Output bare = run_cli("compare " + table);
  CHECK(bare.status == 2);
  CHECK_CONTAINS(bare.err, "platform=");
  for (const char* flag : {"-o", "--report"})
    CHECK(run_cli(join({"compare", table, "platform=ideal", flag, table}, " ")).status == 2);
  CHECK(read_file(table) == measured_rings);

  const std::string mixed =
      folder.write("m.csv", measured_rings + "allreduce,ring,1,2,8,1,mpich\nallreduce,nccl-nvls,2,2,8,1,nccl\n");
  const Output output = run_cli("compare " + mixed + " platform=ideal --format json");
  CHECK(output.status == 3);
  for (const char* part : {"m.csv:8", "1 row left out: the model's nccl-nvls does not apply"})
    CHECK_CONTAINS(output.err, part);
  CHECK(Json::parse(output.out)["median_error"] == close_to(0.2));
  CHECK(run_cli("compare " + mixed + " platform=ideal only.nodes=1").status == 2);
}

TEST_CASE("compare says what collsim's own results leave out, if it does not repeat them") {
  const Folder folder;
  const Output results = run_cli("run ranks=2 collective=allreduce size=8 platform.latency=9us --format csv");
  const std::string command = "compare " + folder.write("own.csv", results.out);
  CHECK_CONTAINS(run_cli(command).err, "give them again");
  CHECK(run_cli(command + " platform.latency=9us").err == "");
}

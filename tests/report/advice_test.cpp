#include "report/advice.hpp"

#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

std::optional<Advice> advice_for(const std::string& arguments) {
  const std::vector<Request> points{request_of(arguments + " engine=fast")};
  return advice_on({.points = {0}}, points, {simulate(points[0])});
}

}  // namespace

TEST_CASE("where a library's best is far from the bound, the advice names what does better, with its time") {
  const std::string job =
      "platform={base: dgx-h100, faults: [{link: node1.nic1, speed: 0.25}]} nodes=2 ranks_per_node=2 library=nccl "
      "collective=allgather size=64MiB ";
  const Advice advice = advice_for(job).value();
  CHECK(advice.best_of_library.value().time.value() == close_to(time_of(job + "engine=fast")));
  CHECK(advice.better.value().algorithm == "packed-trees");
  CHECK(advice.better->time.value() == close_to(time_of(job + "engine=fast algorithm=packed-trees")));
  CHECK_CONTAINS(advice.text, "far from the bound");
  CHECK_CONTAINS(advice.text, "algorithm=packed-trees would take");
}

TEST_CASE("where only the choice is poor, the advice names the library's own best") {
  const Advice advice = advice_for("collective=allreduce algorithm=recursive-doubling ranks=8 size=64MiB").value();
  CHECK(advice.best_of_library.value().algorithm == "rabenseifner");
  CHECK_FALSE(advice.better);
  CHECK(advice.text.find("far from") == std::string::npos);
}

TEST_CASE("there is no advice near the bound, or where latency makes the bound loose") {
  CHECK_FALSE(advice_for("collective=allreduce algorithm=ring ranks=8 size=64MiB"));
  CHECK_FALSE(advice_for("collective=allreduce algorithm=ring ranks=8 size=64B"));
}

TEST_CASE("a late rank is not blamed on the library") {
  for (const std::string late : {"arrival.jitter=10ms", "arrival.late_rank=3 arrival.by=10ms"})
    CHECK_FALSE(advice_for("collective=allreduce algorithm=ring ranks=8 size=64MiB " + late));
}

TEST_CASE("on any torus the advice points to bucket") {
  for (const std::string job :
       {"platform=tpu-v5p nodes=2 size=1MiB", "platform=tpu-v5p nodes=2 size=64B", "platform=tpu-v5p ranks=7 size=1MiB",
        "platform={base: cpu-infiniband, fabric: {topology: torus, shape: 3x2}} nodes=6 ranks_per_node=2 size=1MiB"})
    CHECK_CONTAINS(advice_for(job + " collective=allreduce algorithm=ring").value().text, "algorithm=bucket");
}

#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

TEST_CASE("a skewed alltoall keeps the size asked for, so that its bandwidth falls as its time grows") {
  const Json results = results_of(
      "collective=alltoall algorithm=[linear,pairwise,nccl] platform=dgx-h100 ranks=[4,12] size=12MiB "
      "alltoall.skew=[0,0.7,3] seed=[1,2] engine=fast");
  REQUIRE(results.size() == 36);
  for (const Json& result : results) {
    const double ranks = result["ranks"];
    CHECK(result["size_bytes"] == 12 << 20);
    CHECK(result["busbw_GBps"] == close_to((12 << 20) / result["time_s"].get<double>() * (ranks - 1) / ranks / 1e9));
  }
}

TEST_CASE("the size of a matrix is what a rank sends on average") {
  const Folder folder;
  const Json result = result_of("collective=alltoall ranks=3 alltoall.unit=bytes alltoall.matrix=" +
                                folder.write("m.csv", "0,0,4000\n0,0,2000\n40,20,0\n"));
  CHECK(result["size_bytes"] == 6060 / 3);
  CHECK(result["algbw_GBps"] == close_to(2020 / result["time_s"].get<double>() / 1e9));
}

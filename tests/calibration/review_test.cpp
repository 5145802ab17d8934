// Fits that once ran away, on the published logs that showed it.
#include <fmt/core.h>

#include "calibration/fit.hpp"
#include "core/names.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

std::string warnings_of_fit(std::vector<std::string> arguments) {
  arguments[0] = shared_path(arguments[0]);
  return join(calibrate(read_measurements(arguments)).warnings, "\n");
}

}  // namespace

TEST_CASE("logs that ran one algorithm do not bend the costs of another") {
  if (!shared_available()) return;
  const Folder folder;
  const std::string manifest = folder.write(
      "logs.yaml",
      fmt::format("logs: [{{file: {0}1.log, nodes: 1, ranks: 8}}, {{file: {0}2.log, nodes: 2, ranks: 16}}]",
                  shared_path("sites/oci-b300/nccl_all_reduce_n")));
  const Fit fit = calibrate(read_measurements({manifest, "platform=dgx-h100", "platform.node.gpu=blackwell",
                                               "platform.node.bandwidth=900GB/s", "platform.bandwidth=800Gb/s",
                                               "platform.node.pcie.bandwidth=128GB/s"}));
  const std::string path = folder.write("ours.yaml", fitted_file(fit, folder.path("ours.yaml")));
  // Two nodes measured 767 GB/s, and the NICs carry 800.
  const Json result = result_of("platform=" + path + " nodes=4 library=nccl collective=allreduce size=8GiB");
  CHECK(result["busbw_GBps"] == close_to(767, 0.2));
  CHECK_CONTAINS(result["warning"].get<std::string>(), "some of these algorithms");
}

TEST_CASE("a fit says when its logs look unhealthy, or when it is bad") {
  if (!shared_available()) return;
  CHECK_CONTAINS(warnings_of_fit({"sites/mit-b200/fit.yaml", "platform=dgx-b200"}), "look unhealthy");
  const std::string perlmutter = "measurements/perlmutter-a100/nccl_all_reduce_n2_v2.";
  CHECK_CONTAINS(warnings_of_fit({perlmutter + "23_regression.log", "platform=perlmutter"}), "look unhealthy");
  const std::string healthy = warnings_of_fit({perlmutter + "22.log", "platform=parts/perlmutter-hardware"});
  CHECK(healthy.find("unhealthy") == healthy.npos);
  CHECK(healthy.find("is bad") == healthy.npos);
  CHECK_CONTAINS(warnings_of_fit({"sites/gce-v100/osu_all_reduce_n4_run3.txt", "nodes=4", "ranks=32", "library=openmpi",
                                  "platform=cpu-ethernet", "platform.node.devices=8"}),
                 "the fit is bad");
}

TEST_CASE("a fit finds that a library's default is another algorithm") {
  // Recursive doubling by the textbook, which MPICH would not take above 8 bytes.
  const Folder folder;
  std::string table = "collective,algorithm,nodes,ranks,size_bytes,time_us,library\n";
  for (const int rounds : {3, 4})
    for (int bytes = 4; bytes <= 1024; bytes *= 4)
      table +=
          fmt::format("allreduce,default,{0},{0},{1},{2},mpich\n", 1 << rounds, bytes, rounds * (2 + bytes / 25e3));
  const Fit fit =
      calibrate(read_measurements({folder.write("times.csv", table), "platform=ideal", "platform.latency=2us"}));
  const std::string path = folder.write("ours.yaml", fitted_file(fit, folder.path("ours.yaml")));
  const Json result = result_of("platform=" + path + " nodes=64 library=mpich collective=allreduce size=1KiB");
  CHECK(result["selected"] == "recursive-doubling");
  CHECK(result["time_s"] == close_to(6e-6 * (2 + 1024 / 25e3), 0.02));
  CHECK(fit.suggestions.size() == 2);
}

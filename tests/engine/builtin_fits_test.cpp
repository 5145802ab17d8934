#include <fmt/core.h>

#include <filesystem>

#include "core/files.hpp"
#include "platform/spec.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// Those that have both GPUs and a fit.
std::vector<std::string> fitted_gpu_platforms() {
  std::vector<std::string> names = builtin_names("platform");
  std::erase_if(names, [](const std::string& name) {
    return !std::filesystem::exists(source_path("validation/builtin/" + name + ".yaml")) ||
           read_platform(Value::scalar(name)).node.gpu == Gpu::none;
  });
  return names;
}

}  // namespace

// Smaller sizes do have cliffs, where NCCL leaves LL; Alps's logs show one of 7 times.
TEST_CASE("on the built-in platforms, twice a large size takes NCCL at most three times as long") {
  REQUIRE(fitted_gpu_platforms().size() >= 10);
  for (const std::string& name : fitted_gpu_platforms())
    for (const char* job : {"nodes=4 collective=allreduce", "nodes=2 collective=allgather"}) {
      const Json results = results_of(fmt::format(
          "platform={} platform.node.domain=1 {} library=nccl engine=fast size={{from: 64MiB, to: 2GiB, factor: 2}}",
          name, job));
      for (size_t i = 1; i < results.size(); ++i)
        CHECK_MESSAGE(results[i]["time_s"].get<double>() < 3 * results[i - 1]["time_s"].get<double>(), name, " ",
                      std::string(job), " ", results[i]["swept"].dump());
    }
}

// The slowest that is measured is LL between Alps's nodes, at 3.4 times.
TEST_CASE("no fit makes one of NCCL's algorithms or protocols four times as slow as the documented figures do") {
  for (const std::string& name : fitted_gpu_platforms()) {
    const std::string jobs =
        " platform.node.domain=1 nodes=2 engine=fast collective=allreduce algorithm=[nccl-ring, nccl-tree] "
        "algorithm.protocol=[ll, ll128, simple] size=[1KiB, 1GiB]";
    const Json fitted = results_of(fmt::format("platform={}{}", name, jobs));
    const Json documented = results_of(fmt::format("platform=parts/{}-hardware{}", name, jobs));
    for (size_t i = 0; i < fitted.size(); ++i)
      CHECK_MESSAGE(fitted[i]["time_s"].get<double>() < 4 * documented[i]["time_s"].get<double>(), name, " ",
                    fitted[i]["swept"].dump());
  }
}

TEST_CASE("a large ring on four nodes of aws-p5 runs near the published 365 GB/s") {
  CHECK(result_of("platform=aws-p5 nodes=4 collective=allreduce algorithm=nccl size=2GiB")["busbw_GBps"] ==
        close_to(365, 0.1));
}

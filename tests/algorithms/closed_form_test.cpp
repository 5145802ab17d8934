#include <fmt/core.h>

#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

constexpr double alpha = 2e-6;
constexpr double beta = 1 / 25e9;
constexpr double gamma_ = 1 / 100e9;

void check_form(const std::string& algorithm, int ranks, const std::function<double(double)>& seconds) {
  const Json results =
      results_of(fmt::format("platform=ideal platform.reduce_rate=100GB/s engine=simgrid dtype=int8 size={{from: 8B, "
                             "to: 8GiB, factor: 4}} ranks={} {}",
                             ranks, algorithm));
  REQUIRE(results.size() == 16);
  for (const Json& result : results) {
    INFO(algorithm, " ", result["swept"].dump());
    CHECK(result.value("time_s", 0.0) == close_to(seconds(result["size_bytes"])));
  }
}

}  // namespace

TEST_CASE("on the ideal machine each algorithm takes its closed form, from 8 B to 8 GiB") {
  const auto halving = [](double n) { return 6 * alpha + 7 * n / 8 * (2 * beta + gamma_); };
  check_form("collective=reduce algorithm=rabenseifner root=5", 8, halving);
  check_form("collective=allreduce algorithm=rabenseifner", 8, halving);
  check_form("collective=allreduce algorithm=ring", 8,
             [](double n) { return 14 * (alpha + n / 8 * beta) + 7 * n / 8 * gamma_; });
  check_form("collective=allreduce algorithm=recursive-doubling", 8,
             [](double n) { return 3 * (alpha + n * (beta + gamma_)); });
  check_form("collective=reduce algorithm=binomial", 8, [](double n) { return 3 * (alpha + n * (beta + gamma_)); });
  check_form("collective=broadcast algorithm=binomial root=3", 8, [](double n) { return 3 * (alpha + n * beta); });
  check_form("collective=alltoall algorithm=linear", 8, [](double n) { return alpha + 7 * n / 8 * beta; });
}

TEST_CASE("a fold costs recursive doubling two more messages") {
  check_form("collective=allreduce algorithm=recursive-doubling", 7,
             [](double n) { return 4 * (alpha + n * beta) + 3 * n * gamma_; });
}

TEST_CASE("where Open MPI differs under one name, so does the time") {
  check_form("library=openmpi collective=broadcast algorithm=binomial", 8,
             [](double n) { return 3 * alpha + (3 + 2 + 1) * n * beta; });
  check_form("library=openmpi collective=reduce algorithm=binomial", 8,
             [](double n) { return 3 * (alpha + n * (beta + gamma_)); });
  check_form("library=openmpi collective=alltoall algorithm=pairwise-replace buffers=in-place", 8,
             [](double n) { return 7 * (alpha + n / 8 * beta); });
}

TEST_CASE("a window of one makes alltoall take its blocks in turn") {
  for (const char* name : {"scattered", "linear-sync"})
    check_form(fmt::format("collective=alltoall algorithm={} algorithm.window=1", name), 8,
               [](double n) { return 7 * (alpha + n / 8 * beta); });
}

TEST_CASE("segments follow one another down a pipeline, and down a tree") {
  const std::string job = "platform=ideal size=1MiB algorithm.segment=64KiB platform.reduce_rate=100GB/s ";
  const double segment = 65536;
  CHECK(time_of(job + "collective=broadcast algorithm=pipeline ranks=9") ==
        close_to((7 + 16) * (alpha + segment * beta)));
  CHECK(time_of(job + "collective=reduce algorithm=pipeline ranks=9") ==
        close_to((7 + 16) * (alpha + segment * (beta + gamma_))));
  CHECK(time_of(job + "collective=broadcast algorithm=binary ranks=15") ==
        close_to((2 + 16) * (alpha + 2 * segment * beta)));
}

TEST_CASE("the reduce trees without a closed form keep to their stated bounds, and to their depth") {
  const double n = 1e6;
  const double hop = alpha + n * (beta + gamma_);
  const auto check_between = [](const std::string& name, double least, double most) {
    CAPTURE(name);
    const double time =
        time_of("platform=ideal platform.reduce_rate=100GB/s ranks=64 size=1MB collective=reduce algorithm=" + name);
    CHECK(time >= least);
    CHECK(time <= most);
  };
  check_between("chain", 16 * hop, 19 * hop);
  check_between("in-order", 6 * hop, 6 * (2 * hop - alpha) + alpha + n * beta);
  check_between("knomial", 3 * hop, 9 * hop);
}

TEST_CASE("an algorithm made of two collectives takes the time of both") {
  const auto time = [](const std::string& rest) { return time_of("library=openmpi ranks=16 " + rest); };
  CHECK(time("collective=allreduce algorithm=nonoverlapping size=64KiB") ==
        close_to(time("collective=reduce size=64KiB") + time("collective=broadcast size=64KiB")));
  CHECK(time("collective=allgather algorithm=linear size=64KiB") ==
        close_to(time("collective=gather size=64KiB") + time("collective=broadcast size=64KiB")));
  CHECK(time("collective=reduce-scatter algorithm=linear size=64KiB") ==
        close_to(time("collective=reduce size=64KiB") + time("collective=scatter size=64KiB")));
}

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

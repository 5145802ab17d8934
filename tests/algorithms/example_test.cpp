// The example of docs/extending.md, which a test below keeps the same as the text there.
#include "algorithms/registry.hpp"
#include "collsim.hpp"
#include "core/files.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// The sum travels down the line of ranks, and the result travels back.
void there_and_back(Builder& b) {
  const Range whole{0, b.count()};
  b.work_on_copy_of_input();
  for (Rank r = 0; r + 1 < b.size(); ++r) {
    b.round("sum");
    b.reduce(r, r + 1, whole);
  }
  for (Rank r = b.size() - 1; r > 0; --r) {
    b.round("return");
    b.copy(r, r - 1, whole);
  }
}

Algorithm line_allreduce() {
  return {.name = "line",
          .collective = Collective::allreduce,
          .libraries = {Library::mpich},
          .description = "The sum travels down the line of ranks, and the result travels back",
          .cost = {"(p-1) (2 alpha + 2 n beta + n gamma)",
                   [](const CostTerms& t) { return (t.p - 1) * (2 * t.alpha + t.n * (2 * t.beta + t.gamma)); }},
          .build = plain(there_and_back)};
}

}  // namespace

TEST_CASE("an algorithm that is added to the registry runs by its name") {
  add_algorithm(line_allreduce());
  CHECK_CONTAINS(error_of([] { add_algorithm(line_allreduce()); }), "allreduce already has an algorithm 'line'");
  const Json results = simulate({"collective=allreduce", "algorithm=line", "ranks=5", "size=25kB"});
  registry().pop_back();
  CHECK(results[0]["verified"] == true);
  CHECK(results[0]["time_s"] == close_to(8 * (2e-6 + 1e-6)));
}

TEST_CASE("simulate throws for a wrong schedule, for bad input, and if nothing applies") {
  add_algorithm({.name = "idle", .build = [](Builder& /*builder*/, const Problem& /*problem*/) {}});
  CHECK_THROWS_AS(simulate({"collective=allreduce", "algorithm=idle", "ranks=2", "count=1"}), CheckError);
  registry().pop_back();
  CHECK_THROWS_AS(simulate({"collective=allreduce", "ranks=2", "count=1", "root=2"}), InputError);
  CHECK_THROWS_AS(simulate({"collective=allreduce", "algorithm=nccl-nvls", "ranks=2", "count=1"}), NotApplicable);
}

TEST_CASE("the manual shows this very code") {
  const std::string manual = read_file(source_path("docs/extending.md"));
  const std::string source = read_file(source_path("tests/algorithms/example_test.cpp"));
  const std::string fence = "```cpp\n";
  int blocks = 0;
  for (size_t at = manual.find(fence); at != manual.npos; at = manual.find(fence, at), ++blocks) {
    at += fence.size();
    CHECK_CONTAINS(source, manual.substr(at, manual.find("```", at) - at));
  }
  CHECK(blocks == 2);
}

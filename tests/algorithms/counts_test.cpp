#include <fmt/core.h>

#include <numeric>

#include "algorithms/registry.hpp"
#include "check/check.hpp"
#include "schedule/uneven.hpp"
#include "support/environment.hpp"
#include "support/problems.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

const std::string unit_links = "platform={base: ideal, latency: 0us, bandwidth: 1GB/s} dtype=int8 ";

std::vector<int64_t> by_rank(const Json& result, const char* field) {
  std::vector<int64_t> values;
  for (const Json& rank : result["per_rank"]) values.push_back(rank[field]);
  return values;
}

}  // namespace

TEST_CASE("every algorithm that takes counts is proved for empty, short and long blocks") {
  int proved = 0;
  for (const Algorithm& algorithm : registry()) {
    if (!definition_of(algorithm.collective).takes_counts) continue;
    for (const int ranks : {1, 2, 5, 6, 8, 11})
      for (const auto mode : {Layout::Mode::out_of_place, Layout::Mode::in_place})
        for (const Library library : algorithm.libraries) {
          INFO(algorithm.name, " ", name_of(algorithm.collective), " on ", ranks, " under ", name_of(library));
          Call call{algorithm.collective, ranks, 0, 4_B, ranks / 2, {mode}};
          RankCounts counts;
          for (Rank rank = 0; rank < ranks; ++rank) counts.listed.push_back(std::array{7, 0, 20'000, 1}[rank % 4]);
          counts.apply(call, 0, {});
          Problem problem = problem_for(algorithm, call);
          problem.library = library;
          const std::optional<Schedule> schedule = schedule_if_applicable(algorithm, problem);
          if (!schedule) continue;
          CHECK(error_of([&] { check(*schedule); }) == "");
          ++proved;
        }
  }
  CHECK(proved > 400);
}

TEST_CASE("counts give the ranks, the size and each rank's bytes") {
  const std::string counts = unit_links + "counts=[1000, 0, 5000, 2000] collective=";
  const Json gathered = result_of(counts + "gatherv root=3");
  CHECK(gathered["ranks"] == 4);
  CHECK(gathered["size_bytes"] == 8000);
  CHECK(gathered["send_buffer_bytes"] == 5000);
  CHECK(gathered["messages"] == 2);
  CHECK(gathered["time_s"] == close_to(6e-6));
  CHECK(by_rank(result_of(counts + "scatterv"), "bytes_received") == std::vector<int64_t>{0, 0, 5000, 2000});
  CHECK(by_rank(result_of(counts + "allgatherv"), "bytes_received") == std::vector<int64_t>{7000, 8000, 3000, 6000});
  CHECK(by_rank(result_of(counts + "alltoallv"), "bytes_received") == std::vector<int64_t>{3000, 0, 15000, 6000});
}

TEST_CASE("one long block circles a ring in p-1 whole transfers, or in a pipeline") {
  const std::string ring = unit_links + "collective=allgatherv counts=[100000, 0, 0, 0, 0] algorithm=ring ";
  CHECK(time_of(ring + "library=openmpi") == close_to(4 * 100e-6));
  CHECK(time_of(ring + "algorithm.segment=1000") == close_to((100 + 3) * 1e-6));
  CHECK(result_of(ring)["imbalance"]["block"] == close_to(5));
}

TEST_CASE("a skew shares the size by Zipf's law") {
  std::vector<int64_t> received =
      by_rank(result_of(unit_links + "collective=allgatherv ranks=4 size=2500 skew=1"), "bytes_received");
  std::ranges::sort(received);
  // 1 + 1/2 + 1/3 + 1/4 = 25/12, so the blocks are 1200, 600, 400 and 300.
  CHECK(received == std::vector<int64_t>{1300, 1900, 2100, 2200});
  CHECK(time_of(unit_links + "collective=alltoallv ranks=4 size=2500 skew=1") ==
        time_of(unit_links + "collective=alltoall ranks=4 size=2500 alltoall.skew=1"));
}

TEST_CASE("a step and a schedule file keep their counts") {
  const std::string call = "collective=allgatherv counts=[100, 0, 5000, 2000]";
  const double alone = time_of(unit_links + call);
  CHECK(time_of(unit_links + "ranks=4 steps=[{collective: allgatherv, counts: [100, 0, 5000, 2000]}]") == alone);
  const Folder folder;
  const std::string path = folder.path("v.yaml");
  REQUIRE(run_shell(fmt::format("'{}' schedule platform=ideal dtype=int8 collective=allgatherv "
                                "'counts=[100, 0, 5000, 2000]' -o '{}'",
                                binary(), path))
              .status == 0);
  CHECK(time_of(unit_links + "schedule=" + path) == alone);
  CHECK_CONTAINS(refusal_of(unit_links + "size=1MiB schedule=" + path), "are fixed");
}

TEST_CASE("counts that do not suit the call are refused with the cause") {
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"collective=gatherv ranks=3 counts=[1, 2]", "2 counts are listed for 3 ranks"},
           {"collective=gather counts=[1, 2]", "all of one length"},
           {"collective=gatherv counts=[1, 2] size=8", "'counts' gives the sizes"},
           {"collective=gatherv counts=[1, 2] skew=1", "not both"},
           {"collective=gatherv ranks=2 skew=1", "say how much data"},
           {"collective=gatherv counts=[1, 9000000000000000]", "may hold"},
           {"collective=alltoallv ranks=2 size=8 skew=1 alltoall.skew=1", "does not go with"},
           {"ranks=2 skew=1 steps=[{collective: gatherv, size: 8}]", "for a step"}})
    CHECK_CONTAINS(refusal_of("platform=ideal " + arguments), cause);
}

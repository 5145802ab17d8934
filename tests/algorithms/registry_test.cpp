#include "algorithms/registry.hpp"

#include <fmt/core.h>

#include "check/check.hpp"
#include "support/integer_run.hpp"
#include "support/problems.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

bool has_root(Collective collective) {
  using enum Collective;
  return collective == reduce || collective == broadcast || collective == gather || collective == scatter;
}

// How many of them the algorithm applies to.
int verify_all_calls(const Algorithm& algorithm, Library library, int ranks) {
  int verified = 0;
  for (Rank root = 0; root < (has_root(algorithm.collective) ? ranks : 1); ++root)
    for (const Count count : {0, 1, ranks - 1, 4 * ranks + 2})
      for (const auto mode : {Layout::Mode::out_of_place, Layout::Mode::in_place}) {
        Problem problem = problem_for(algorithm, {algorithm.collective, ranks, count, 4_B, root, {mode}});
        problem.library = library;
        const std::optional<Schedule> schedule = schedule_if_applicable(algorithm, problem);
        if (!schedule) continue;
        std::string fault = error_of([&] { check(*schedule); });
        const auto writes_input = [](const Operation& op) { return op.count > 0 && op.target_buffer == Buffer::input; };
        if (mode == Layout::Mode::out_of_place && std::ranges::any_of(schedule->operations, writes_input))
          fault += "it writes to its input";
        if (!fault.empty())
          FAIL(fmt::format("{} ranks, root {}, count {}, mode {}: {}", ranks, root, count, static_cast<int>(mode),
                           fault));
        ++verified;
      }
  return verified;
}

}  // namespace

TEST_CASE("every algorithm verifies for 1 to 33 ranks, every root and awkward counts, or says what it needs") {
  for (const Algorithm& algorithm : registry())
    for (const Library library : algorithm.libraries) {
      INFO(algorithm.name, " ", name_of(algorithm.collective), " under ", name_of(library));
      int verified = 0;
      for (int ranks = 1; ranks <= 33; ++ranks) verified += verify_all_calls(algorithm, library, ranks);
      CHECK(verified > 0);
    }
}

TEST_CASE("every algorithm gives the right numbers on real integers") {
  for (const Algorithm& algorithm : registry())
    for (const int ranks : {2, 3}) {
      INFO(algorithm.name, " ", name_of(algorithm.collective), " on ", ranks);
      const auto schedule =
          schedule_if_applicable(algorithm, problem_for(algorithm, {algorithm.collective, ranks, 6, 4_B, 1}));
      if (schedule) CHECK(computes_its_collective(schedule->proof ? schedule->proof() : *schedule));
    }
}

TEST_CASE("every textbook cost is the replayed time on the ideal machine") {
  for (const Algorithm& algorithm : registry()) {
    INFO(algorithm.name, " ", name_of(algorithm.collective));
    CHECK_FALSE(algorithm.description.empty());
    CHECK((algorithm.select || !algorithm.cost.formula.empty()));
    if (!algorithm.cost.seconds) continue;
    int compared = 0;
    for (const Json& result : results_of(fmt::format(
             "platform={{base: ideal, latency: 3us, bandwidth: 10GB/s, reduce_rate: 40GB/s}} ranks=[2, 16] dtype=int8 "
             "size=[8B, 64KiB, 8GiB] collective={} algorithm={} library={}",
             name_of(algorithm.collective), algorithm.name, name_of(algorithm.libraries.at(0))))) {
      const CostTerms terms{result["ranks"], result["size_bytes"], 3e-6, 1 / 10e9, 1 / 40e9};
      if (result.contains("skipped") || (terms.n < terms.p && algorithm.collective != Collective::barrier)) continue;
      INFO(terms.p, " ranks, ", terms.n, " bytes");
      CHECK(result.value("time_s", -1.0) == close_to(algorithm.cost.seconds(terms)));
      ++compared;
    }
    CHECK(compared > 0);
  }
}

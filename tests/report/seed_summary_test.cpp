#include "report/seed_summary.hpp"

#include <fmt/core.h>

#include <cmath>

#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

Result timed(const std::string& algorithm, int seed, std::optional<double> seconds) {
  Result result{.algorithm = algorithm, .swept = {{"algorithm", algorithm}, {"seed", std::to_string(seed)}}};
  if (seconds) result.time = Seconds(*seconds);
  return result;
}

}  // namespace

TEST_CASE("a summary has each algorithm's mean and spread, and its ratio to the best, seed by seed") {
  const std::vector<SeedSummary> rows =
      summarize_seeds({timed("slow", 1, 4), timed("fast", 1, 2), timed("slow", 2, 8), timed("fast", 2, 4),
                       timed("slow", 3, 12), timed("fast", 3, 6), timed("slow", 4, std::nullopt), timed("fast", 4, 4)});
  REQUIRE(rows.size() == 2);
  CHECK(rows[0].sample.swept == Swept{{"algorithm", "slow"}});
  CHECK(std::pair(rows[0].seeds, rows[0].without_time) == std::pair(3, 1));
  const Spread time = rows[0].time.value();
  CHECK(std::array{time.mean, time.deviation.value(), time.least, time.most} == std::array{8.0, 4.0, 4.0, 12.0});
  CHECK(rows[0].over_best.value().mean == 2);
  CHECK(rows[0].over_best->deviation == 0);
  CHECK(rows[1].over_best.value().mean == 1);
  CHECK_FALSE(summarize_seeds({timed("alone", 1, 3)})[0].time.value().deviation);
}

TEST_CASE("--over-seeds sums up any scenario, in each format, and after a merge") {
  // Two ranks that arrive at random: the later one decides, whose mean delay is 2/3 of the jitter.
  const std::string sweep =
      "collective=barrier ranks=2 platform.latency=0s 'arrival.jitter=[3ms, 6ms]' 'seed={from: 1, to: 200, step: 1}' "
      "-j 1";
  const Output whole = run_cli("run " + sweep + " --over-seeds --format json");
  const Json rows = Json::parse(whole.out)["results"];
  REQUIRE(rows.size() == 2);
  CHECK(rows[0]["seeds"] == 200);
  CHECK(rows[0]["time_s"]["mean"] == close_to(2e-3, 0.08));
  CHECK(rows[1]["time_s"]["sd"] == close_to(6e-3 / std::sqrt(18), 0.15));
  CHECK_CONTAINS(run_cli("run " + sweep + " --over-seeds --format csv").out, "time_s.mean,time_s.sd");
  CHECK_CONTAINS(run_cli("run " + sweep + " --over-seeds").out, "standard deviation");

  const Folder folder;
  for (const int shard : {1, 2})
    run_cli(fmt::format("run {} --shard {}/2 -o {}{}.json", sweep, shard, folder.path(), shard));
  CHECK(run_cli(fmt::format("merge {0}1.json {0}2.json --over-seeds --format json", folder.path())).out == whole.out);

  const Output unswept = run_cli("run collective=barrier ranks=2 --over-seeds");
  CHECK(unswept.status == 2);
  CHECK_CONTAINS(unswept.err, "no sweep over 'seed'");
}

#include "engine/replay.hpp"

#include "core/yaml.hpp"
#include "schedule/builder.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// Sends 1 MB for each pair, all at once, over links of 1 GB/s: 1 ms each when alone. Returns microseconds by rank.
std::vector<double> finishes(const std::string& overrides, const std::vector<std::pair<Rank, Rank>>& pairs,
                             const Conditions& conditions = {}) {
  const Platform platform(
      read_platform(parse_yaml("{base: ideal, bandwidth: 1GB/s, latency: 10us, " + overrides + "}", {"test"})),
      {.ranks = 4});
  const Schedule schedule = build_schedule({Collective::sendrecv, 4, 250'000}, [&](Builder& b) {
    for (const auto& pair : pairs) b.copy(b.input(pair.first), b.output(pair.second));
  });
  std::vector<double> times;
  for (const Seconds finish :
       replay(schedule, platform, costs_of(schedule, platform), conditions, EngineKind::simgrid).timeline.finish)
    times.push_back(std::round(finish.value() * 1e12) / 1e6);
  return times;
}

using Times = std::vector<double>;

}  // namespace

TEST_CASE("the two directions of a link do not share") {
  CHECK(finishes("", {{0, 1}, {1, 0}}) == Times{1010, 1010, 0, 0});
}

TEST_CASE("two flows over one link take half each") {
  CHECK(finishes("", {{0, 2}, {1, 2}}) == Times{2010, 2010, 2010, 0});
}

TEST_CASE("a rank's sends pay their overheads in turn") {
  CHECK(finishes("software.mpi: {send_overhead: 2ms, receive_overhead: 5us, call_overhead: 1us}",
                 {{0, 1}, {0, 2}, {0, 3}}) == Times{7011, 3016, 5016, 7016});
}

TEST_CASE("an eager sender does not wait, and a rendezvous costs a round trip more") {
  const Conditions late_receiver{.arrivals = {Seconds(), microseconds(5000), Seconds(), Seconds()}};
  CHECK(finishes("software.mpi.eager_limit: 1MB", {{0, 1}}) == Times{0, 1010, 0, 0});
  CHECK(finishes("software.mpi.eager_limit: 1MB", {{0, 1}}, late_receiver) == Times{0, 5000, 0, 0});
  CHECK(finishes("software.mpi.eager_limit: 999kB", {{0, 1}}) == Times{1030, 1030, 0, 0});
  CHECK(finishes("software.mpi.eager_limit: 999kB", {{0, 1}}, late_receiver) == Times{6020, 6020, 0, 0});
  CHECK(finishes("", {{0, 1}}, late_receiver) == Times{6010, 6010, 0, 0});
}

TEST_CASE("calls run back to back, each rank at its own pace") {
  CHECK(finishes("", {{0, 1}}, {.iterations = 3}) == Times{3030, 3030, 0, 0});
  CHECK(finishes("software.mpi.eager_limit: 1MB", {{0, 1}}, {.iterations = 3}) == Times{0, 3010, 0, 0});
}

TEST_CASE("timing says whose finish counts") {
  // A chain of two: rank 0 has ranks 1 and 2 to hear from, one after the other.
  const std::string reduce = "collective=reduce algorithm=binomial ranks=3 size=25kB ";
  CHECK(time_of(reduce + "timing=max") == close_to(6e-6));
  CHECK(time_of(reduce + "timing=mean") == close_to(5e-6));
  CHECK(time_of(reduce + "timing=root iterations=4") == close_to(6e-6));
}

TEST_CASE("a late rank delays those that need it, and only those") {
  const Json result =
      result_of("collective=broadcast algorithm=binomial ranks=4 size=25kB arrival={late_rank: 3, by: 1ms}");
  CHECK(result["time_s"] == close_to(1e-3 + 3e-6));
  CHECK(result["per_rank"][1]["finish_s"] == close_to(6e-6));
  CHECK(result["imbalance"]["time"] == close_to(1003 / ((6 + 6 + 1003 + 1003) / 4.0)));
}

TEST_CASE("jitter is bounded and follows the seed") {
  const std::string jittered = "collective=allreduce algorithm=ring ranks=4 size=100kB arrival.jitter=1ms ";
  CHECK(time_of(jittered) == time_of(jittered));
  CHECK(time_of(jittered) != time_of(jittered + "seed=1"));
  CHECK(time_of(jittered) > 18e-6);
  CHECK(time_of(jittered) <= 18e-6 + 1e-3);
}

TEST_CASE("an unchecked deadlock is an error, not a hang") {
  const Platform platform(read_platform(Value::scalar("ideal")), {.ranks = 2});
  const Schedule schedule = build_schedule({Collective::sendrecv, 2, 1}, [](Builder& b) {
    b.copy(b.input(0), b.output(1));
    b.schedule().require(delivered(0), {0, Step::send});
  });
  CHECK_THROWS_AS(replay(schedule, platform, costs_of(schedule, platform), {}, EngineKind::simgrid), CheckError);
}

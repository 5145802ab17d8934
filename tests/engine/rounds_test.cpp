// The replay round by round, against the executor's.
#include <fmt/core.h>

#include "algorithms/registry.hpp"
#include "core/random.hpp"
#include "engine/fast/fast_engine.hpp"
#include "engine/rounds/round_replay.hpp"
#include "prepared.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// False if the rounds gave no answer.
bool compare_replays(const std::string& arguments) {
  INFO(arguments);
  const Request request = request_of(arguments);
  const std::optional<Prepared> prepared = prepared_if_applicable(request);
  if (!prepared) return false;
  const Schedule& schedule = prepared->work->schedule;
  const Platform& platform = *prepared->platform;
  const Costs costs = costs_of(schedule, platform);
  Conditions conditions = conditions_of(request, *prepared);
  conditions.time_operations = true;
  const std::optional<Timeline> quick = replay_by_rounds(schedule, platform, costs, conditions);
  if (!quick) return false;
  const Timeline plain = execute(schedule, platform, costs, conditions, *make_fast_engine(platform.capacities()));

  double worst = 0;
  const auto compare = [&](double a, double b) { worst = std::max(worst, a == b ? 0 : std::abs(a / b - 1)); };
  using At = OperationTimes;
  for (size_t op = 0; op < plain.operations.size(); ++op)
    for (const auto moment : {&At::ready, &At::started, &At::flowing, &At::arrived, &At::released, &At::delivered})
      compare((quick->operations[op].*moment).value(), (plain.operations[op].*moment).value());
  for (size_t rank = 0; rank < plain.finish.size(); ++rank) {
    compare(quick->finish[rank].value(), plain.finish[rank].value());
    for (const auto moment : {&StepTimes::reached, &StepTimes::entered, &StepTimes::left})
      compare((quick->steps[rank].*moment).value(), (plain.steps[rank].*moment).value());
  }
  for (size_t link = 0; link < plain.link_bytes.size(); ++link)
    compare(quick->link_bytes[link], plain.link_bytes[link]);
  compare(quick->delivery.value(), plain.delivery.value());
  CHECK(worst < 1e-9);
  CHECK(quick->tier_bytes == plain.tier_bytes);
  return true;
}

}  // namespace

TEST_CASE("round by round, every operation keeps its times: with stragglers, faults, uneven jobs and any placement") {
  const std::vector<std::string> platforms{
      "ideal",
      "ideal platform.fabric={topology: fat-tree, nodes_per_leaf: 4, oversubscription: 2}",
      "ideal platform.fabric={topology: fat-tree, nodes_per_leaf: 4} platform.routing=hash",
      "ideal platform.fabric={topology: torus} platform.reduce_rate=9GB/s",
      "cpu-infiniband ranks_per_node=1",
      "cpu-infiniband ranks_per_node=4",
      "archer2 ranks_per_node=2",
      "dgx-a100",
      "perlmutter"};
  const std::vector<std::string> conditions{"",
                                            "arrival.jitter=5us",
                                            "arrival.jitter=1ms",
                                            "arrival.late_rank=1 arrival.by=30us",
                                            "platform.faults=[{rank: 1, speed: 0.3}]",
                                            "platform.faults=[{link: node0.nic0, speed: 0.4}]",
                                            "platform.placement=random",
                                            "buffers=in-place"};
  std::vector<const Algorithm*> algorithms;
  for (const Algorithm& algorithm : registry())
    if (algorithm.collective != Collective::summa && !algorithm.select && algorithm.belongs_to(Library::openmpi))
      algorithms.push_back(&algorithm);

  const uint64_t draws = is_sanitized ? 100 : 3000;
  uint64_t answered = 0;
  for (uint64_t seed = 0; seed < draws; ++seed) {
    uint64_t drawn = 0;
    const auto below = [&](size_t bound) { return mix(seed, drawn++) % bound; };
    const Algorithm& algorithm = *algorithms[below(algorithms.size())];
    const std::string& platform = platforms[below(platforms.size())];
    const std::string& condition = conditions[below(conditions.size())];
    const uint64_t ranks = 9 + below(24);
    const uint64_t whole = platform.find("ranks_per_node") == platform.npos ? ranks : ranks / 4 * 4;
    const uint64_t count = 33 + below(7);
    const std::string size =
        definition_of(algorithm.collective).has_size() ? fmt::format("count={}", count << below(14)) : "";
    const std::string arguments =
        fmt::format("library=openmpi collective={} algorithm={} ranks={} seed={} {} platform={} {}",
                    name_of(algorithm.collective), algorithm.name, whole, seed, size, platform, condition);
    answered += compare_replays(arguments) ? 1 : 0;
  }
  CHECK(answered > draws / 4);
}

TEST_CASE("rings and halving go round by round, in step or not, and a large ring takes the textbook's time") {
  for (const char* algorithm : {"ring", "rabenseifner"})
    for (const char* more : {"size=1MiB", "size=1MB", "size=1MiB arrival.jitter=100us"})
      CHECK(compare_replays(fmt::format("collective=allreduce algorithm={} ranks=48 {}", algorithm, more)));
  CHECK(time_of("collective=allreduce algorithm=ring ranks=200 count=2000 engine=fast") ==
        close_to(2 * 199 * (2e-6 + 40 / 25e9)));
}

TEST_CASE("rounds whose flows meet are left to the executor") {
  // An eager root is done with each message at once, so they all share its link.
  CHECK_FALSE(compare_replays(
      "collective=scatter algorithm=linear library=openmpi ranks=8 count=1000 platform.software.mpi.eager_limit=1MiB"));
  CHECK_FALSE(compare_replays("collective=allreduce algorithm=ring ranks=8 count=8 iterations=2"));
}

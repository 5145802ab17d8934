#include "core/yaml.hpp"
#include "engine/fast/fast_engine.hpp"
#include "prepared.hpp"
#include "schedule/builder.hpp"
#include "schedule/streams.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// Checks the run against one of every iteration. Returns whether it took less simulated time, and so skipped some.
bool is_shortened(const Schedule& schedule, const Platform& platform, Conditions conditions) {
  const auto engine = make_fast_engine(platform.capacities());
  const Costs costs = costs_of(schedule, platform);
  const Timeline quick = execute(schedule, platform, costs, conditions, *engine);
  conditions.may_extrapolate = false;
  const Timeline full = replay(schedule, platform, costs, conditions, EngineKind::fast).timeline;
  const double tolerance = has_streams(schedule) ? 0.03 : 1e-8;
  for (size_t rank = 0; rank < full.finish.size(); ++rank)
    REQUIRE(quick.finish[rank].value() == close_to(full.finish[rank].value(), tolerance));
  CHECK(quick.delivery.value() == close_to(full.delivery.value(), tolerance));
  return engine->now() < std::ranges::max(full.finish) / 2;
}

// Rank 0 sends 1 ms of data eagerly, and each call costs both ranks `overhead`.
bool is_one_message_shortened(const std::string& overhead, Seconds receiver_arrival) {
  const std::string text = "{base: ideal, bandwidth: 1GB/s, software.mpi: {eager_limit: 1MB, call_overhead: ";
  const Platform platform(read_platform(parse_yaml(text + overhead + "}}", {"test"})), {.ranks = 2});
  const Schedule schedule =
      build_schedule({Collective::sendrecv, 2, 250'000}, [](Builder& b) { b.copy(b.input(0), b.output(1)); });
  return is_shortened(schedule, platform, {.iterations = 200, .arrivals = {Seconds(), receiver_arrival}});
}

}  // namespace

TEST_CASE("steady iterations are skipped, but not while a root runs ahead or a backlog grows unseen") {
  CHECK(is_one_message_shortened("2ms", Seconds()));
  CHECK(is_one_message_shortened("2ms", microseconds(7000)));
  CHECK(!is_one_message_shortened("100us", Seconds()));
  CHECK(!is_one_message_shortened("990us", microseconds(7000)));
}

TEST_CASE("skipping iterations changes no algorithm's times") {
  int shortened = 0;
  for (const Request& point :
       requests_in({.assignments = {"platform=dgx-h100", "ranks=12", "algorithm=all",
                                    "collective=[allreduce, broadcast, reduce, alltoall]", "size=[1KiB, 1MiB]",
                                    "arrival.jitter=5us", "iterations=20"}})) {
    INFO(point.algorithm, " ", to_string(point.written));
    if (const auto ready = prepared_if_applicable(point))
      shortened += is_shortened(ready->work->schedule, *ready->platform, conditions_of(point, *ready)) ? 1 : 0;
  }
  CHECK(shortened > 10);
}

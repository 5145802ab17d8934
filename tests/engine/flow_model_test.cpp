#include <fmt/core.h>

#include "core/child.hpp"
#include "engine/fast/fast_engine.hpp"
#include "engine/simgrid/simgrid_engine.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

struct Job {
  std::vector<ResourceId> resources;
  double bytes = 0;
  Rate cap = unlimited;
  double weight = 1;
};

// When each ends, if all start at once over resources of 100, 100 and 10 bytes a second. Both engines must agree.
std::string ends_of(const std::vector<Job>& jobs) {
  struct EndRecorder : Engine::Listener {
    void ended(Engine::Token job) override { ends[job] = fmt::format("{:.10g} ", engine->now().value()); }
    std::unique_ptr<Engine> engine;
    std::map<Engine::Token, std::string> ends;
  };
  const auto simulate = [&](auto make_engine) {
    const std::vector capacities{Rate(100), Rate(100), Rate(10)};
    EndRecorder recorder;
    recorder.engine = make_engine(capacities);
    for (size_t i = 0; i < jobs.size(); ++i)
      recorder.engine->start({jobs[i].resources, jobs[i].bytes, jobs[i].cap, jobs[i].weight}, i);
    recorder.engine->run(recorder);
    std::string text;
    for (const auto& end : recorder.ends) text += end.second;
    return text;
  };
  std::string ends = Child([&] { return simulate(make_simgrid_engine); }).result();
  CHECK(simulate(make_fast_engine) == ends);
  return ends;
}

}  // namespace

TEST_CASE("flows share max-min fairly, however long their routes") {
  CHECK(ends_of({{{0}, 100}, {{0, 1}, 100}}) == "2 2 ");
  CHECK(ends_of({{{0}, 90}, {{0, 2}, 20}}) == "1 2 ");
}

TEST_CASE("equal flows that start together end together only if their shares are equal") {
  CHECK(ends_of({{{0}, 100}, {{0}, 100}, {{1}, 100}, {{1}, 100}}) == "2 2 2 2 ");
  CHECK(ends_of({{{0}, 100}, {{0}, 100}, {{1}, 100}}) == "2 2 1 ");
  CHECK(ends_of({{{0}, 90}, {{0, 2}, 90}}) == "1 9 ");
}

TEST_CASE("caps, weights, repeats and fractions of a byte count") {
  CHECK(ends_of({{{0}, 20, Rate(20)}, {{0}, 180}}) == "1 2 ");
  CHECK(ends_of({{{0}, 75, unlimited, 3}, {{0}, 125}}) == "1 2 ");
  CHECK(ends_of({{{0, 0}, 100}}) == "2 ");
  CHECK(ends_of({{{0}, 0.5}}) == "0.005 ");
}

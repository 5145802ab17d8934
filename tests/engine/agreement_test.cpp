// The fast engine against SimGrid. Contention amplifies rounding, so SimGrid is given the fast engine's start times.
#include <fmt/core.h>

#include <cstring>

#include "core/child.hpp"
#include "core/files.hpp"
#include "core/random.hpp"
#include "engine/fast/fast_engine.hpp"
#include "engine/simgrid/simgrid_engine.hpp"
#include "prepared.hpp"
#include "schedule/builder.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

constexpr Seconds forever{std::numeric_limits<double>::infinity()};

struct Trip {
  std::vector<ResourceId> resources;
  double bytes = 0;
  Rate cap = unlimited;
  double weight = 1;
  Seconds start;
  Seconds end;
};
using Trips = std::vector<Trip>;

// Starts each trip at its time, and returns when each ends.
std::vector<Seconds> ends_on(Engine& engine, const Trips& trips) {
  struct Driver : Engine::Listener {
    Driver(Engine& driven, const Trips& all) : engine(driven), trips(all), ends(all.size()) {}
    void ended(Engine::Token token) override {
      const Trip& trip = trips[token / 2];
      if (token % 2 == 0) return engine.start({trip.resources, trip.bytes, trip.cap, trip.weight}, token + 1);
      ends[token / 2] = engine.now();
    }
    Engine& engine;
    const Trips& trips;
    std::vector<Seconds> ends;
  } driver(engine, trips);
  for (size_t i = 0; i < trips.size(); ++i) engine.after(trips[i].start, 2 * i);
  engine.run(driver);
  return driver.ends;
}

// The fast engine, which notes every flow that passes through it.
class Recorder : public Engine, Engine::Listener {
 public:
  explicit Recorder(const std::vector<Rate>& capacities) : engine_(make_fast_engine(capacities)) {}
  Seconds now() const override { return engine_->now(); }
  void after(Seconds delay, Token token) override { engine_->after(delay, token); }
  void start(const Flow& flow, Token token) override {
    in_flight_[token] = trips.size();
    trips.push_back({{flow.resources.begin(), flow.resources.end()}, flow.bytes, flow.cap, flow.weight, now()});
    engine_->start(flow, token);
  }
  void run(Engine::Listener& listener) override {
    listener_ = &listener;
    engine_->run(*this);
  }

  Trips trips;

 private:
  void ended(Token token) override {
    if (const auto flow = in_flight_.extract(token)) trips[flow.mapped()].end = now();
    listener_->ended(token);
  }
  void settle() override { listener_->settle(); }

  std::unique_ptr<Engine> engine_;
  Engine::Listener* listener_ = nullptr;
  std::map<Token, size_t> in_flight_;
};

void check_against_simgrid(const std::vector<Rate>& capacities, const Trips& trips, Seconds until = forever) {
  const std::string answer = Child([&] {
                               const std::vector<Seconds> ends = ends_on(*make_simgrid_engine(capacities), trips);
                               return std::string(reinterpret_cast<const char*>(ends.data()), 8 * ends.size());
                             }).result();
  double worst = 0;
  for (size_t i = 0; i < trips.size(); ++i) {
    double end = 0;
    std::memcpy(&end, &answer[8 * i], 8);
    if (trips[i].end <= until) worst = std::max(worst, std::abs(trips[i].end.value() / end - 1));
  }
  CHECK(worst < 1e-9);
}

// Between any start and any end, the flows that lie wholly within must fit the resource.
void check_capacities(const std::vector<Rate>& capacities, Trips trips) {
  std::ranges::sort(trips, {}, &Trip::end);
  std::vector<std::vector<const Trip*>> users(capacities.size());
  double fullest = 0;
  for (const Trip& trip : trips) {
    for (const ResourceId resource : trip.resources) users[resource].push_back(&trip);
    fullest = std::max(fullest, trip.bytes / trip.cap.value() / (trip.end * (1 + 1e-11) - trip.start).value());
  }
  for (size_t resource = 0; resource < users.size(); ++resource)
    for (const Trip* first : users[resource]) {
      double bytes = 0;
      for (const Trip* last : users[resource]) {
        if (last->start < first->start) continue;
        bytes += last->bytes;
        const Seconds span = last->end * (1 + 1e-11) - first->start;
        fullest = std::max(fullest, bytes / capacities[resource].value() / span.value());
      }
    }
  CHECK(fullest < 1 + 1e-9);
}

void check_fast_engine(const std::vector<Rate>& capacities, Trips trips) {
  const std::vector<Seconds> ends = ends_on(*make_fast_engine(capacities), trips);
  for (size_t i = 0; i < trips.size(); ++i) trips[i].end = ends[i];
  check_against_simgrid(capacities, trips);
  check_capacities(capacities, trips);
}

Trips record(const Schedule& schedule, const Platform& platform, const Conditions& conditions) {
  Recorder recorder(platform.capacities());
  execute(schedule, platform, costs_of(schedule, platform), conditions, recorder);
  return recorder.trips;
}

// Even seeds draw from a few round numbers, which makes ties; odd ones from a continuum.
class Dice {
 public:
  explicit Dice(uint64_t seed) : seed_(seed) {}
  int below(int bound) { return static_cast<int>(mix(seed_, thrown_++) % bound); }
  double up_to(double most) { return most * (seed_ % 2 == 0 ? (1 + below(4)) / 4.0 : 1 - uniform(seed_, thrown_++)); }

 private:
  uint64_t seed_;
  uint64_t thrown_ = 0;
};

Schedule random_schedule(Dice& dice, int ranks) {
  return build_schedule({Collective::sendrecv, ranks, 100'000}, [&](Builder& b) {
    for (int rounds = 1 + dice.below(6); rounds > 0; --rounds) {
      b.round("exchange");
      for (int messages = dice.below(4 * ranks); messages > 0; --messages) {
        const Range range{0, static_cast<Count>(dice.up_to(100'000))};
        const Rank from = dice.below(ranks);
        b.reduce(b.input(from)[range], b.output(dice.below(ranks))[range]);
      }
    }
  });
}

}  // namespace

TEST_CASE("random flows, with caps, weights and repeats, end when SimGrid says") {
  for (uint64_t seed = 0; seed < (is_sanitized ? 50 : 200); ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    std::vector<Rate> capacities(1 + dice.below(30));
    for (Rate& capacity : capacities) capacity = gigabytes_per_second(dice.up_to(100));
    const int longest = 1 + dice.below(6);
    const double spread = std::pow(10, -dice.below(4) - 2);
    Trips trips(1 + dice.below(120));
    for (Trip& trip : trips) {
      trip.resources.resize(1 + dice.below(longest));
      for (ResourceId& resource : trip.resources) resource = dice.below(std::ssize(capacities));
      trip.bytes = dice.up_to(1e7);
      if (dice.below(4) == 0) trip.cap = gigabytes_per_second(dice.up_to(20));
      if (dice.below(4) == 0) trip.weight = dice.up_to(16);
      trip.start = Seconds(dice.up_to(spread));
    }
    check_fast_engine(capacities, trips);
  }
}

TEST_CASE("rounds of equal flows, which later rounds may run into, end when SimGrid says") {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const std::vector capacities(12, gigabytes_per_second(10));
    Trips trips;
    for (int round = 0; round < 6; ++round) {
      Trip trip{.bytes = dice.up_to(1e6), .weight = dice.up_to(4), .start = microseconds(dice.up_to(1000))};
      if (dice.below(3) == 0) trip.cap = gigabytes_per_second(dice.up_to(10));
      const int first = dice.below(12);
      const int links = 1 + dice.below(3);
      for (int flow = links * (1 + dice.below(3)); flow > 0; --flow) {
        trip.resources = {static_cast<ResourceId>((first + flow % links) % 12)};
        trips.push_back(trip);
      }
    }
    check_fast_engine(capacities, trips);
  }
}

TEST_CASE("the flows of random schedules on every platform end when SimGrid says") {
  for (const std::string& name : builtin_names("platform")) {
    const PlatformSpec spec = read_platform(Value::scalar(name));
    for (uint64_t seed = 0; seed < (is_sanitized ? 2 : 4); ++seed) {
      INFO(name, ", seed ", seed);
      Dice dice(seed);
      const int ranks = 2 + dice.below(23);
      const Platform platform(spec, {.ranks = ranks, .ranks_per_node = std::min(spec.node.devices, 4)}, seed);
      Conditions conditions{.iterations = 1 + dice.below(2)};
      for (Rank rank = 0; rank < ranks; ++rank) conditions.arrivals.push_back(microseconds(dice.up_to(20)));
      const Trips trips = record(random_schedule(dice, ranks), platform, conditions);
      check_against_simgrid(platform.capacities(), trips);
      check_capacities(platform.capacities(), trips);
    }
  }
}

TEST_CASE("the flows of every shipped scenario end when SimGrid says") {
  constexpr size_t most_points = is_sanitized ? 1 : 4;
  constexpr size_t most_flows = 5000;
  for (const std::string& name : builtin_names("scenario")) {
    const std::vector<Request> points = requests_in({name});
    for (size_t i = 0; i < points.size(); i += 1 + points.size() / most_points) {
      INFO(name, ", point ", i);
      if (const auto point = prepared_if_applicable(points[i])) {
        Trips trips = record(point->work->schedule, *point->platform, conditions_of(points[i], *point));
        // SimGrid gets the start of a long run, and is held to the flows that end before the rest begin.
        const Seconds cut = trips.size() > most_flows ? trips[most_flows].start : forever;
        trips.resize(std::min(trips.size(), most_flows));
        check_against_simgrid(point->platform->capacities(), trips, cut);
      }
    }
  }
}

TEST_CASE("free runs agree where no link is shared") {
  for (const char* algorithm : {"ring", "recursive-doubling", "rabenseifner"})
    for (const char* platform : {"ideal", "cpu-infiniband ranks_per_node=1"}) {
      const std::string run = fmt::format(
          "collective=allreduce algorithm={} platform={} ranks=16 size=1MB arrival.jitter=50us iterations=2 ",
          algorithm, platform);
      CHECK_MESSAGE(time_of(run + "engine=fast") == close_to(time_of(run + "engine=simgrid"), 1e-6), run);
    }
}

TEST_CASE("auto leaves SimGrid for many flows, or for many in flight, and the result says so") {
  CHECK(result_of("collective=allreduce algorithm=ring ranks=16 size=1MB")["engine"] == "simgrid");
  CHECK(result_of("collective=allreduce algorithm=ring ranks=16 size=1MB engine=fast")["engine"] == "fast");
  CHECK(result_of("collective=allreduce algorithm=ring ranks=32 size=1MB iterations=5000")["engine"] == "fast");
  CHECK(result_of("collective=alltoall algorithm=linear ranks=200 size=1MB")["engine"] == "fast");
  CHECK(result_of("collective=alltoall algorithm=linear ranks=160 size=1MB alltoall.skew=1")["engine"] == "fast");
  CHECK(result_of("collective=allreduce algorithm=rabenseifner ranks=8192 size=1MB")["engine"] == "fast");
  CHECK(simulate(request_of("collective=allgather algorithm=nccl-ring platform=dgx-h100 nodes=512 size=1GiB")).engine ==
        EngineKind::fast);
}

TEST_CASE("the points of a sweep share the time that auto gives SimGrid") {
  const std::string ring = "collective=allreduce algorithm=ring ranks=64 ";
  CHECK(simulate(request_of(ring + "count=[64, 128]")).engine == EngineKind::simgrid);
  CHECK(simulate(request_of(ring + "count={from: 64, to: 164, step: 1}")).engine == EngineKind::fast);
}

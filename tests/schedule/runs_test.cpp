#include "core/random.hpp"
#include "schedule/formats/yaml_writer.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

TEST_CASE("a sequence of runs holds what a plain array does") {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    CAPTURE(seed);
    std::vector<Range> plain_items;
    for (uint64_t part = 0; part < 20; ++part) {
      const auto draw = [&](uint64_t which, uint64_t bound) {
        return static_cast<Count>(mix(mix(seed, part), which) % bound);
      };
      for (Count k = 0; k < draw(0, part % 2 == 0 ? 4 : 90); ++k)
        plain_items.push_back({draw(1, 3) + k * (draw(2, 5) - 2), draw(3, 3) + k * draw(4, 2)});
    }
    const Runs runs(plain_items);
    REQUIRE(runs.size() == plain_items.size());
    CHECK(std::vector<Range>(runs.begin(), runs.end()) == plain_items);
    for (size_t i = 0; i < plain_items.size(); ++i) REQUIRE(Range(runs[i]) == plain_items[i]);
  }
}

TEST_CASE("fields that leave the stride are stored alone, and equal ones once") {
  std::vector<Operation> plain_items;
  for (int i = 0; i < 1000; ++i) {
    const auto offset = static_cast<Count>(mix(0, i) % 1'000'000);
    plain_items.push_back({offset, offset, offset, i % 300 < 200 ? 5 : Count{i} << 31, i, i ^ 5});
  }
  const Runs runs(plain_items);
  CHECK(runs.stored_bytes() < plain_items.size() * sizeof(Operation) / 3);
  uint32_t next = 17;
  runs.for_each({next, 1000}, [&](const ScheduledOp& op) {
    REQUIRE(op.id == next++);
    for (const Operation& stored : {Operation(op), Operation(runs[op.id])})
      REQUIRE(std::bit_cast<std::array<uint64_t, 6>>(stored) ==
              std::bit_cast<std::array<uint64_t, 6>>(plain_items[op.id]));
  });
  CHECK(next == 1000);
}

TEST_CASE("a ring's rounds are stored and written as runs, which grow with the ranks and not with their square") {
  constexpr size_t ranks = 256;
  constexpr size_t rounds = 2 * (ranks - 1);
  const Prepared ring =
      prepare({.job = {.ranks = ranks}, .collective = Collective::allreduce, .algorithm = "ring", .size = 256_KiB});
  const Schedule& schedule = ring.work->schedule;
  CHECK(schedule.operations.size() == (rounds + 1) * ranks);
  CHECK(schedule.is_in_rounds());
  CHECK(schedule.operations.stored_bytes() < 24 * rounds * sizeof(Operation));
  for (const Runs<Dependency>& kind : schedule.dependencies().by_kind())
    CHECK(kind.stored_bytes() < 100 * rounds * sizeof(Dependency));

  const std::string text = schedule_yaml(schedule);
  CHECK(std::ranges::count(text, '\n') < 12 * rounds);
  const Folder folder;
  const Json result = result_of("engine=fast schedule=" + folder.write("ring.yaml", text));
  CHECK(result["verified"] == true);
  CHECK(result["time_s"] == close_to(rounds * (2e-6 + 1024 / 25e9)));
}

TEST_CASE("a run in a file stands for its operations, and must stay in range") {
  const Folder folder;
  const auto file = [&](const std::string& run) {
    return "schedule=" + folder.write("s.yaml",
                                      "collective: scatter\nranks: 4\ncount: 2\nrounds:\n- operations:\n"
                                      "  - {from: 0, source: input 0:2, target: output 0:2}\n"
                                      "  - {from: 0, to: 1, source: input 2:4, target: output 0:2, " +
                                          run + "}\n");
  };
  CHECK(result_of(file("times: 3, stride: {to: 1, source: 2}"))["messages"] == 3);
  CHECK_CONTAINS(refusal_of(file("times: 3, stride: {to: 1, source: 1}")),
                 "rank 2, output[0, 2): holds rank 0's input[3, 5)");
  CHECK_CONTAINS(refusal_of(file("times: 4, stride: {to: 1}")), "s.yaml:7:5: the run takes 'to' to 4");
  CHECK_CONTAINS(refusal_of(file("times: 3, stride: {source: -2}")), "takes 'source' to -2");
  CHECK_CONTAINS(refusal_of(file("times: 2, id: a")), "takes no 'id'");
}

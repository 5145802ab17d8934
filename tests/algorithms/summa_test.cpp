#include <fmt/core.h>

#include <set>

#include "check/check.hpp"
#include "run/simulate.hpp"
#include "schedule/product.hpp"
#include "support/mutations.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

Schedule schedule_of(const std::string& summa, const std::string& algorithm) {
  return prepare(requests_in({.assignments = {"summa=" + summa, "algorithm=" + algorithm}}).at(0)).work->schedule;
}

// Of A and of B.
std::pair<int, int> transfers(const Schedule& schedule) {
  const Product& product = *schedule.call.product;
  std::pair<int, int> counts;
  for (const Operation& op : schedule.operations)
    if (op.from != op.to && op.count > 0)
      ++(op.source_offset < product.b_tile(0, 0) * product.tile_elements() ? counts.first : counts.second);
  return counts;
}

}  // namespace

TEST_CASE("transfers and extra hops are those that enumerating TiledArray's rules gives") {
  struct Row {
    const char* summa;
    std::pair<int, int> pull;
    std::pair<int, int> least;
    double hop_share;
  };
  for (const Row& row : std::vector<Row>{
           {"{grid: 2x2, tiles: 4x4x4}", {28, 28}, {24, 24}, 0.75},
           {"{grid: 4x4, tiles: 16x16x16}", {1008, 1008}, {960, 960}, 0.9375},
           {"{grid: 4x4, tiles: 4x4x4}", {48, 48}, {48, 48}, 0},
           {"{grid: 2x2, tiles: 3x3x3}", {15, 15}, {14, 12}, 6.0 / 9},
           {"{grid: 2x2, tiles: 5x5x5, b: {owners: cyclic}}", {44, 25}, {37, 25}, 0.76 / 2},
           {"{grid: 2x3, tiles: 6x6x6}", {100, 64}, {84, 60}, 28.0 / 36},
           {"{grid: 4x4, owners: cyclic}", {768, 768}, {768, 768}, 0},
           {"{grid: 4x4, owners: round-robin}", {960, 960}, {960, 768}, 0.75},
           {"{grid: 4x4, owners: cyclic, a.transposed: true, b.transposed: true}", {960, 960}, {960, 960}, 0.75}}) {
    INFO(std::string(row.summa));
    CHECK(transfers(schedule_of(row.summa, "pull")) == row.pull);
    CHECK(transfers(schedule_of(row.summa, "join")) == row.least);
    CHECK(transfers(schedule_of(row.summa, "rotated-join")) == row.least);
    CHECK(transfers(schedule_of(row.summa, "push")) == row.least);
    const Json result = result_of(fmt::format("summa={} summa.tile_size=1 engine=fast", row.summa));
    const int pulled = row.pull.first + row.pull.second;
    CHECK(result["summa"]["tile_transfers"] == pulled);
    CHECK(result["summa"]["surplus_transfers"] == pulled - row.least.first - row.least.second);
    CHECK(result["summa"]["extra_hop_share"].get<double>() == doctest::Approx(row.hop_share));
    CHECK(result["busbw_GBps"].is_null());
  }
}

TEST_CASE("joining takes no extra hop, and pushing takes it only from outside the group") {
  const Json results = results_of("summa={grid: 2x2, tiles: 4x4x4} algorithm=[join, push]");
  CHECK(results[0]["summa"]["extra_hop_share"] == 0);
  CHECK(results[1]["summa"]["extra_hop_share"] == 0.5);
  for (const Json& result : results) {
    CHECK(result["summa"]["surplus_transfers"] == 0);
    CHECK(result["summa"]["requests"] == 0);
  }
}

TEST_CASE("behind a rotated join's root, the ranks take turns to forward") {
  // Rank 0 owns all of A's one row, and the phase owner of step k is rank k.
  const auto chains = [](const std::string& routing) {
    const Schedule schedule =
        schedule_of("{grid: 1x4, tiles: 1x4x4, a: {owners: cyclic, transposed: true}, b.owners: cyclic}",
                    "{name: " + routing + ", tree: chain}");
    std::string text;
    for (const Operation& op : schedule.operations)
      if (op.from != op.to) text += op.from == 0 ? fmt::format(" 0{}", op.to) : std::to_string(op.to);
    return text;
  };
  CHECK(chains("join") == " 0123 0123 0123 0123");
  CHECK(chains("rotated-join") == " 0123 0123 0231 0312");
}

TEST_CASE("with random owners 1 - 1/P of the tiles take the extra hop, and the seed says which") {
  const Json results = results_of("summa={grid: 2x2, tiles: 2x2x500, owners: random} seed=[1, 2] engine=fast");
  for (const Json& result : results) CHECK(result["summa"]["extra_hop_share"] == close_to(0.75, 0.04));
  CHECK(results[0]["summa"]["tile_transfers"] != results[1]["summa"]["tile_transfers"]);
}

TEST_CASE("the grid and the depth are TiledArray's") {
  std::string grids;
  for (const int ranks : {1, 2, 3, 4, 5, 6, 7, 8, 12, 13, 16, 17, 24, 32, 64, 128})
    grids += to_string(tiledarray_grid(ranks, {64, 64, 64})) + " ";
  CHECK(grids == "1x1 1x2 3x1 2x2 1x5 2x3 1x7 4x2 3x4 1x13 4x4 1x17 6x4 8x4 8x8 8x16 ");
  CHECK(to_string(tiledarray_grid(16, {256, 16, 1})) == "8x2");
  CHECK(result_of("ranks=9 summa.tiles=2x3x4")["summa"]["grid"] == "2x3");

  const Json results = results_of("summa={grid: 4x4, tiles: 4x4x50, density: [1, 0.5, 0.1, 0.01]}");
  for (const auto& [row, depth] : std::map<int, int>{{0, 4}, {1, 15}, {2, 40}, {3, 40}})
    CHECK(results[row]["settings"]["depth"] == depth);
}

TEST_CASE("a broadcast follows its tree from the root") {
  // Only A(0, 2) and B's third row stand in step 2, and rank 2 is their phase owner.
  const auto edges = [](const std::string& tree) {
    const Schedule schedule =
        schedule_of("{grid: 1x4, tiles: 1x4x3, owners: cyclic}", "{name: pull, tree: " + tree + "}");
    std::string text;
    for (const Operation& op : schedule.operations)
      if (op.from != op.to && schedule.traits_of(op).round == 3) text += fmt::format("{}>{} ", op.from, op.to);
    return text;
  };
  CHECK(edges("binary") == "2>0 2>3 3>1 ");
  CHECK(edges("binomial") == "2>0 2>3 0>1 ");
  CHECK(edges("linear") == "2>3 2>0 2>1 ");
  CHECK(edges("chain") == "2>3 3>0 0>1 ");
}

TEST_CASE("a deeper pipeline hides the transfers behind the products") {
  // Each step moves one tile in 1 ms, and multiplies for 2 ms on each rank.
  const Json results = results_of(
      "platform={base: ideal, latency: 0s, bandwidth: 4GB/s, compute_rate: 1TFLOP/s} algorithm.depth=[1, 2] "
      "summa={grid: 1x2, tiles: 1x2x8, tile_size: 1000, owners: cyclic}");
  CHECK(results[0]["summa"]["computing_s"] == close_to(16e-3));
  // The two ranks take turns as the root, which multiplies at once; the other is then 1 ms later each time.
  CHECK(results[0]["summa"]["exposed_communication_s"] == close_to(8e-3));
  CHECK(results[1]["summa"]["exposed_communication_s"] == close_to(1e-3));
}

TEST_CASE("a sparse tile goes only to its phase owner and to the ranks that multiply in its step") {
  const Schedule schedule = schedule_of("{grid: 3x4, tiles: 6x8x9, density: 0.2, owners: cyclic}", "pull");
  const Product& product = *schedule.call.product;
  std::set<std::pair<int, Rank>> busy;
  int products = 0;
  for (int k = 0; k < 9; ++k)
    for (int i = 0; i < 6; ++i)
      for (int j = 0; j < 8; ++j)
        if (!product.is_zero(i * 9 + k) && !product.is_zero(6 * 9 + k * 8 + j)) {
          busy.insert({k + 1, i % 3 * 4 + j % 4});
          ++products;
        }
  CHECK(products > 5);
  CHECK(std::ranges::count(schedule.operations, Action::compute, &Operation::action) == products);
  for (const Operation& op : schedule.operations)
    if (op.from != op.to) CHECK(busy.contains({schedule.traits_of(op).round, op.to}));
}

TEST_CASE("every routing verifies on odd shapes, idle ranks, sparse operands and every tree") {
  for (const Request& point :
       requests_in({.assignments = {"ranks=[1, 7, 12]", "summa={tiles: [1x1x1, 3x2x7, 5x9x4], density: [1, 0.4]}",
                                    "summa.owners=[blocked, random]", "algorithm=all", "algorithm.depth=[1, 3]",
                                    "algorithm.tree=[binary, binomial, linear, chain]"}}))
    CHECK(error_of([&] { check(prepare(point).work->schedule); }) == "");
}

TEST_CASE("the checker finds a product that is missing, repeated, early or of the wrong tiles") {
  const Schedule right = schedule_of("{grid: 1x2, tiles: 1x2x2, tile_size: 1, owners: cyclic}", "pull");
  const auto second = std::ranges::find_if(
      right.operations, [](const Operation& op) { return op.action == Action::compute && op.to == 1; });
  const OpId op = (*second).id;
  const auto fault = [&](const std::function<void(Schedule&)>& change) {
    Schedule wrong = right;
    change(wrong);
    return error_of([&] { check(wrong); });
  };
  CHECK(fault([&](Schedule& s) { edit(s, op, [](Operation& product) { product.count = 0; }); }) ==
        "A(0, 0) is never multiplied by B(0, 1)");
  CHECK_CONTAINS(fault([&](Schedule& s) {
                   s.require(delivered(0), {s.add(*second), Step::send});
                 }),
                 "multiplies A(0, 0) by B(0, 1) a second time");
  CHECK_CONTAINS(fault([&](Schedule& s) { s.precedence = {}; }), "can read A(0, 0) on rank 1 before it has arrived");
  CHECK_CONTAINS(fault([&](Schedule& s) { edit(s, op, [](Operation& product) { product.addend_offset += 2; }); }),
                 "do not belong together");
  CHECK_CONTAINS(fault([&](Schedule& s) { drop_dependencies(s, [&](Dependency d) { return d.event.op() == op; }); }),
                 "adds to the same sum");
}

TEST_CASE("a product that is described wrongly is refused") {
  CHECK_CONTAINS(refusal_of("summa.grid=4"), "needs rows x columns");
  CHECK_CONTAINS(refusal_of("summa.grid=0x4"), "lengths that multiply to");
  CHECK_CONTAINS(refusal_of("summa.grid=2x2 summa.tiles=9999x9999x9999"), "lengths that multiply to");
  CHECK_CONTAINS(refusal_of("summa.grid=4x4 ranks=8"), "a 4x4 grid needs more than 8 ranks");
  CHECK_CONTAINS(refusal_of("summa.grid=2x2 size=1MiB"), "'size' does not go with summa");
}

TEST_CASE("a product whose computing takes no time says so") {
  const std::string product = "platform=cpu-ethernet summa={grid: 2x2, tiles: 3x3x3} ";
  CHECK_CONTAINS(result_of(product).value("warning", ""), "cpu-ethernet has no compute_rate");
  const std::string with_rate = product + "platform.compute_rate=1TFLOP/s";
  CHECK_FALSE(result_of(with_rate).contains("warning"));
  CHECK_CONTAINS(result_of(with_rate + " summa.density=0.0001").value("warning", ""), "nothing is computed");
}

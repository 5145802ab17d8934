// The expected values are the examples and closed forms of the papers that docs/algorithms.md credits.
#include <fmt/core.h>

#include <bit>
#include <map>
#include <set>

#include "algorithms/registry.hpp"
#include "check/check.hpp"
#include "support/environment.hpp"
#include "support/problems.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

Schedule built(const std::string& arguments) { return prepare(request_of(arguments)).work->schedule; }

// "1:1,2 3:4" for blocks 1 and 2 to rank 1, and then block 4 to rank 3. A block is one element.
std::string sums_sent_by_first_rank(const Schedule& schedule) {
  std::vector<std::string> messages;
  for (const Operation& op : schedule.operations) {
    if (op.from != 0 || op.to == 0 || op.action != Action::reduce) continue;
    std::vector<std::string> blocks;
    for_each_move(schedule, op, [&](const Span& source, const Span& /*addend*/, const Span& /*target*/) {
      for (Count block = 0; block < source.count; ++block) blocks.push_back(std::to_string(source.offset + block));
    });
    messages.push_back(fmt::format("{}:{}", op.to, join(blocks, ",")));
  }
  return join(messages, " ");
}

std::string fault_on(const Machine& machine, const char* name, Call call, Library library,
                     const Settings& settings = {}) {
  call.ranks = static_cast<int>(machine.slots.size());
  return error_of([&] {
    const Problem problem{.call = call, .library = library, .machine = machine, .settings = settings};
    check(make_plan(*find_algorithm(call.collective, name), problem).schedule());
  });
}

constexpr std::array block_collectives{Collective::allreduce, Collective::allgather, Collective::reduce_scatter};
constexpr std::array buffer_modes{Layout::Mode::out_of_place, Layout::Mode::in_place};

}  // namespace

TEST_CASE("swing and circulant send the blocks of their papers' examples") {
  const std::string sum = "collective=reduce-scatter count=1 ";
  CHECK(sums_sent_by_first_rank(built(sum + "algorithm=swing ranks=8")) == "1:1,2,5,6 7:4,7 3:3");
  CHECK(sums_sent_by_first_rank(built(sum + "algorithm=swing ranks=6")) == "1:1,4 5:2,5 3:3");
  CHECK(sums_sent_by_first_rank(built(sum + "algorithm=circulant ranks=11")) == "6:6,7,8,9,10 3:3,4,5 2:2 1:1");
  // Bine has the same blocks at the positions 0 4 6 1 3 7 5 2.
  CHECK(sums_sent_by_first_rank(built(sum + "algorithm=bine ranks=8")) == "1:4,5,6,7 7:2,3 3:1");
}

TEST_CASE("without a fold, an allreduce takes 2 q alpha + 2 (p-1)/p n beta on any rank count") {
  for (const auto& [name, counts] : std::map<std::string, std::vector<int>>{
           {"circulant", {5, 11, 13, 24}}, {"swing", {6, 8, 14, 16}}, {"bine", {2, 32}}})
    for (const int p : counts) {
      INFO(name, " on ", p);
      const double q = std::bit_width(static_cast<unsigned>(p - 1));
      const Json result = result_of(fmt::format("collective=allreduce algorithm={} ranks={} size={}MiB", name, p, p));
      CHECK(result["time_s"] == close_to(2 * q * 2e-6 + 2.0 * (p - 1) * (1 << 20) / 25e9));
      CHECK(result["messages"] == 2 * q * p);
    }
}

TEST_CASE("a small vector takes one message a step") {
  const std::string small = "collective=allreduce size=25kB algorithm.vector=small engine=fast ";
  CHECK(time_of(small + "algorithm=swing ranks=32") == close_to(5 * 3e-6));
  for (const int p : {2, 3, 11, 21, 33})
    CHECK(time_of(small + fmt::format("algorithm=circulant ranks={}", p)) ==
          close_to(std::bit_width(static_cast<unsigned>(p - 1)) * 3e-6));
  for (int p = 1; p <= 20; ++p)
    for (const char* name : {"swing", "circulant"})
      for (const auto mode : buffer_modes)
        CHECK(fault_on({std::vector<Slot>(p)}, name, {Collective::allreduce, 0, 3, 4_B, 0, {mode}}, Library::mpich,
                       {{"vector", "small"}}) == "");
}

TEST_CASE("a circulant broadcast of n blocks takes n - 1 + q rounds, and each block arrives once") {
  CHECK(time_of("collective=broadcast algorithm=circulant algorithm.segment=1MiB ranks=13 size=16MiB") ==
        close_to((15 + 4) * (2e-6 + (1 << 20) / 25e9)));
  for (int p = 2; p <= (is_sanitized ? 20 : 140); ++p)
    for (const int n : {1, 2, 3, 7, 12}) {
      INFO(n, " blocks on ", p);
      const Problem problem{.call = {Collective::broadcast, p, n, 4_B, p / 3},
                            .machine = {std::vector<Slot>(p)},
                            .settings = {{"segment", 4}}};
      const Schedule schedule = make_plan(*find_algorithm(Collective::broadcast, "circulant"), problem).schedule();
      CHECK(error_of([&] { check(schedule); }) == "");
      std::set<int> rounds;
      for (const Operation& op : schedule.operations)
        if (!op.is_local()) rounds.insert(schedule.traits_of(op).round);
      CHECK(rounds.size() == n - 1 + std::bit_width(static_cast<unsigned>(p - 1)));
      CHECK(schedule.operations.size() == 1 + n * (p - 1));
    }
}

TEST_CASE("a Bine tree's edges are short, and a scatter down it has at most two pieces a message") {
  std::string edges;
  for (const Operation& op : built("collective=broadcast algorithm=bine ranks=8 count=1").operations)
    if (!op.is_local()) edges += fmt::format("{}>{} ", op.from, op.to);
  CHECK(edges == "0>3 0>7 3>4 0>1 3>2 7>6 4>5 ");
  for (const auto& [p, total] : {std::pair(8, 9), {16, 23}, {64, 135}, {1024, 3527}}) {
    const Schedule scatter = built(fmt::format("collective=scatter algorithm=bine ranks={} count=1 root=5", p));
    int distances = 0;
    for (const Operation& op : scatter.operations)
      distances += std::min(wrap(op.to - op.from, p), wrap(op.from - op.to, p));
    CHECK(distances == total);
    CHECK(std::ranges::all_of(scatter.traits, [](const Traits& traits) { return traits.pieces.size() <= 2; }));
  }
}

TEST_CASE("on equal axes, bucket loads every link with 2 (p-1)/p n / (2 D), and no two colours meet") {
  const std::string torus = "platform={base: ideal, node.wiring: fabric, fabric: {topology: torus, shape: 3x3x3}} ";
  const std::string job = torus + "ranks=27 collective=allreduce algorithm=bucket count=162000";
  const double on_a_link = 2.0 * 26 / 27 * 648'000 / 6;
  const Result result = simulate(request_of(job), {.keep = true});
  const std::vector<double>& bytes = result.require_done().run->timeline.link_bytes;
  CHECK(std::ranges::count(bytes, on_a_link) == 27 * 6);
  CHECK(result.time->value() == close_to(2 * 3 * 2 * 2e-6 + on_a_link / 25e9));
}

TEST_CASE("allreduce of 1 GiB on a 4x4x4 TPU slice takes at most 1.4 times its bound") {
  const double bound = 2.0 * 63 / 64 * (1 << 30) / (6 * 90e9);
  for (const Json& result : results_of("platform=tpu-v5p nodes=16 collective=allreduce size=1GiB engine=fast "
                                       "algorithm=[bucket, swing] buffers=[in-place, out-of-place]")) {
    CHECK(result["verified"] == true);
    CHECK(result["time_s"] >= bound);
    CHECK(result["time_s"] <= 1.4 * bound);
  }
}

TEST_CASE("the forms for a torus verify on unequal axes, shuffled ranks, shared points and several pods") {
  Machine shuffled = torus_machine({2, 3, 2}, 2, 4);
  for (size_t rank = 0; rank < 24; ++rank) shuffled.slots[rank] = torus_machine({2, 3, 2}, 2, 4).slots[rank * 7 % 24];
  Machine shared = torus_machine({3, 2});
  for (int point = 0; point < 6; ++point) shared.slots.push_back(shared.slots[point]);
  for (const Collective collective : block_collectives)
    for (const Count count : {1, 97})
      for (const auto mode : buffer_modes) {
        const Call call{collective, 0, count, 4_B, 0, {mode}};
        for (const Machine& machine : {shuffled, shared, torus_machine({1, 5}), torus_machine({1}, 3)})
          CHECK(fault_on(machine, "bucket", call, Library::mpich) == "");
        CHECK(fault_on(torus_machine({8, 1, 2}), "swing", call, Library::mpich, {{"axes", "all"}}) == "");
      }
  CHECK(fault_on(torus_machine({4, 2}), "swing", {Collective::allreduce, 0, 9}, Library::mpich,
                 {{"vector", "small"}}) == "");
  CHECK_CONTAINS(refusal_of("collective=allreduce algorithm=bucket ranks=4 count=4"), "needs a mesh or a torus");
  CHECK_CONTAINS(refusal_of("platform=tpu-v5p collective=allreduce algorithm=bucket ranks=7 count=4"), "fill a box");
  CHECK_CONTAINS(refusal_of("collective=allreduce algorithm=swing algorithm.axes=all ranks=4 count=4"), "axes: all");
}

TEST_CASE("under a library that puts, each is still right, and pays that library's costs") {
  for (const Algorithm& algorithm : registry()) {
    if (!algorithm.is_listed_alone || algorithm.name == "hierarchical") continue;
    for (const Library library : {Library::nccl, Library::nvshmem})
      for (const auto mode : buffer_modes) {
        INFO(algorithm.name, " ", name_of(algorithm.collective), " under ", name_of(library));
        Machine machine = torus_machine({algorithm.name == "bine" ? 4 : 3, algorithm.name == "swing" ? 3 : 2}, 1, 2);
        CHECK(fault_on(machine, algorithm.name.c_str(), {algorithm.collective, 0, 40'000, 4_B, 1, {mode}}, library) ==
              "");
      }
  }
  // Two ranks swap 1 MB, through 32 channels or through one thread block.
  const std::string swap =
      "platform={base: ideal, latency: 0s, node: {devices: 2, bandwidth: 1000GB/s}, software: "
      "{nccl.simple.channel_rate: 1GB/s, nvshmem: {warp_rate: 2GB/s, block_rate: 2GB/s}}} nodes=1 collective=allreduce "
      "algorithm={name: swing, vector: small} buffers=in-place size=1024kB library=";
  CHECK(time_of(swap + "nccl") == close_to(1024e3 / 32e9));
  CHECK(time_of(swap + "nvshmem") == close_to(1024e3 / 2e9, 1e-4));
}

TEST_CASE("they serve as a level of a hierarchical algorithm") {
  for (const char* library : {"mpich", "nccl"})
    CHECK(result_of(fmt::format("platform={{base: tpu-v5p, dcn.pods: 3}} nodes=6 collective=allreduce count=999 "
                                "engine=fast algorithm={{name: hierarchical, node: bine, fabric: bucket, dcn: "
                                "circulant}} library={}",
                                library))["verified"] == true);
}

TEST_CASE("`all` covers them, and hierarchical, only where no library is named") {
  const auto names_under = [](const std::string& library) {
    std::set<std::string> names;
    for (const Json& result : results_of("collective=allgather ranks=2 count=2 algorithm=all engine=fast " + library))
      names.insert(result["algorithm"].get<std::string>());
    return names;
  };
  const std::set<std::string> alone = names_under("");
  const std::set<std::string> named = names_under("library=mpich");
  for (const char* name : {"circulant", "swing", "bine", "bucket", "hierarchical"}) {
    CHECK(alone.contains(name));
    CHECK_FALSE(named.contains(name));
  }
  CHECK_FALSE(alone.contains("packed-trees"));
}

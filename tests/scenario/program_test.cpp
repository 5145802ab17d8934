#include <fmt/core.h>

#include "core/files.hpp"
#include "core/random.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"
#include "workloads/program/groups.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// On `ideal`, 25 kB take 1 us, after 2 us of latency.
constexpr double us = 1e-6;

}  // namespace

TEST_CASE("a program of one step takes as long as its collective alone") {
  for (const std::string algorithm : {"ring", "rabenseifner", "nccl-ring", "nccl-tree"}) {
    const std::string keys = "platform=dgx-h100 ranks=12 size=1MiB arrival.jitter=9us algorithm=" + algorithm;
    CHECK(time_of(keys + " steps=[{collective: allreduce}]") == close_to(time_of(keys + " collective=allreduce")));
  }
}

TEST_CASE("on any platform and under any library, a call takes one time alone and as a program's only step") {
  const std::vector<std::string> platforms = builtin_names("platform");
  const std::vector<std::string> collectives{"allreduce",      "broadcast", "reduce", "allgather",
                                             "reduce-scatter", "alltoall",  "gather", "scatter"};
  const std::vector<std::string> libraries{"mpich", "openmpi", "nccl", "nvshmem"};
  for (uint64_t seed = 0; seed < 8 * platforms.size(); ++seed) {
    const std::string& library = libraries[seed / platforms.size() % libraries.size()];
    const std::string collective = library == "nvshmem" ? "broadcast" : collectives[mix(seed, 0) % collectives.size()];
    const std::string keys =
        fmt::format("platform={} nodes={} ranks_per_node=1 library={} size={} engine=fast",
                    platforms[seed % platforms.size()], 2 + mix(seed, 1) % 4, library, 512L << (mix(seed, 2) % 19));
    INFO(keys, " ", collective);
    CHECK(time_of(fmt::format("{} steps=[{{collective: {}}}]", keys, collective)) ==
          close_to(time_of(fmt::format("{} collective={}", keys, collective)), 1e-6));
  }
}

TEST_CASE("each step pays for its own call") {
  // A copy of 100 kB fits the cache and one of 200 kB does not; the root of a broadcast copies nothing.
  const std::string cached =
      "platform={base: ideal, software.mpi: {copy_rate: 1GB/s, cache_size: 200kB, cache_speedup: 4}} ranks=1 ";
  CHECK(time_of(cached + "steps=[{collective: sendrecv, size: 100kB}, {collective: broadcast, size: 1MB}, {collective: "
                         "sendrecv, size: 200kB}]") == close_to((25 + 200) * us));
  // Each of two calls touches its own new buffer, at 2 GB/s.
  const std::string twice =
      " ranks=2 size=1MB algorithm=recursive-doubling steps=[{collective: allreduce}, {collective: allreduce}]";
  CHECK(time_of("platform={base: ideal, software.mpi: {mmap_threshold: 1MB, touch_rate: 2GB/s}}" + twice) ==
        close_to(2 * (2 + 40 + 500) * us));
}

TEST_CASE("ranks 4-7 allreduce and then ranks 0-7 allgather") {
  const Json result = result_of(
      "ranks=8 algorithm=ring steps=[{collective: allreduce, size: 100kB, group: [4, 5, 6, 7]}, "
      "{collective: allgather, size: 200kB}]");
  CHECK(result["verified"] == true);
  CHECK(result["time_s"] == close_to((6 + 7) * 3 * us));
  CHECK(result["steps"][0]["finish_s"] == close_to(6 * 3 * us));
  CHECK(result["steps"][1]["start_s"] == 0);  // ranks 0-3 have nothing to wait for
  CHECK(result["steps"][0]["bytes_sent"] == 600'000);
  CHECK(result["bytes_sent"] == 600'000 + 1'400'000);
  CHECK(result["dcn_stall_s"].is_null());
}

TEST_CASE("steps that run at once share links, and overlap with computation") {
  const auto time_with = [](const std::string& second) {
    return time_of("ranks=2 size=250kB platform={base: ideal, compute_rate: 1TFLOP/s} steps=[{collective: sendrecv}, " +
                   second + "]");
  };
  CHECK(time_with("{collective: sendrecv}") == close_to(2 * 12 * us));
  CHECK(time_with("{collective: sendrecv, after: []}") == close_to(22 * us));
  CHECK(time_with("{compute: 20us, after: []}") == close_to(20 * us));
  CHECK(time_with("{flops: 5e6}") == close_to(17 * us));
  CHECK(time_with("{compute: 20us, after: []}, {compute: 5us, after: []}") == close_to(25 * us));
}

TEST_CASE("a rank that is not in a step waits for what that step waits for") {
  CHECK(time_of("ranks=2 steps=[{collective: sendrecv, size: 25kB}, {compute: 1us, group: [0]}, {compute: 10us, group: "
                "[1]}]") == close_to(13 * us));
}

TEST_CASE("groups are listed, or lie along an axis, within a tier or across it") {
  using Groups = std::vector<std::vector<Rank>>;
  Machine machine;
  for (int rank = 0; rank < 8; ++rank) machine.slots.push_back({.node = rank / 2, .pod = rank / 4});
  const auto groups = [&](const char* name) {
    return groups_named(Value::scalar(name), {{{"data", 2}, {"stage", 2}, {"tensor", 2}}}, machine);
  };
  CHECK(groups("tensor") == Groups{{0, 1}, {2, 3}, {4, 5}, {6, 7}});
  CHECK(groups("stage") == Groups{{0, 2}, {1, 3}, {4, 6}, {5, 7}});
  CHECK(groups("data") == Groups{{0, 4}, {1, 5}, {2, 6}, {3, 7}});
  CHECK(groups("node") == groups("tensor"));
  CHECK(groups("slice") == Groups{{0, 1, 2, 3}, {4, 5, 6, 7}});
  CHECK(groups("across-slices") == groups("data"));
  CHECK(groups("across-nodes") == Groups{{0, 2, 4, 6}, {1, 3, 5, 7}});

  const Json result = result_of(
      "platform=dgx-h100 mesh={data: 2, tensor: 8} size=8MiB algorithm=ring "
      "steps=[{collective: allreduce, group: tensor}, {collective: allreduce, group: data}]");
  CHECK(result["bytes_by_tier"]["nvlink"] == 16 * 14 * (1 << 20));
  CHECK(result["bytes_by_tier"]["infiniband"] == 16 * 8 * (1 << 20));
}

TEST_CASE("a step that is written wrongly is refused with its line") {
  const Folder folder;
  for (const auto& row : std::map<std::string, std::string>{
           {"{compute: 1ms, after: [frist]}", "no earlier step is named 'frist'; did you mean 'first'?"},
           {"{compute: 1ms, name: first}", "step 'first' is repeated"},
           {"{compute: 1ms, collective: barrier}", "a step needs one of"},
           {"{compute: 1ms, size: 1K}", "a computation takes no 'size'"},
           {"{collective: allreduce}", "say how much data there is"},
           {"{collective: barrier, algorithm: rign}", "unknown algorithm 'rign' for barrier"},
           {"{compute: 1ms, group: dta}", "unknown group 'dta'; did you mean 'data'?"},
           {"{compute: 1ms, group: [0, 4]}", "from 0 to 3"},
           {"{compute: 1ms, group: [[0, 1], [1, 2]]}", "rank 1 is listed twice"},
           {"{collective: reduce, size: 1K, group: [0, 1], root: 2}", "there is no rank 2"}}) {
    const std::string refusal =
        refusal_of(folder.write("s.yaml", "mesh: {data: 4}\nsteps:\n- {name: first, compute: 1ms}\n- " + row.first));
    CHECK_CONTAINS(refusal, "s.yaml:4:");
    CHECK_CONTAINS(refusal, row.second);
  }
  CHECK_CONTAINS(refusal_of("ranks=4 steps=[{collective: allreduce, algorithm: rabenseifner, count: 1}]"),
                 "step 'step-1': rabenseifner allreduce needs");
  CHECK_CONTAINS(refusal_of("ranks=5 mesh.data=4 steps=[{compute: 1ms}]"), "the mesh has 4 ranks");
}

TEST_CASE("a key of a program that has no effect draws a warning") {
  const auto warning_of = [](const std::string& keys) { return result_of("ranks=4 " + keys).value("warning", ""); };
  const std::string first = "steps=[{name: a, compute: 1ms, group: [0, 1]}, ";
  for (const auto& row : std::map<std::string, std::string>{
           {first + "{name: b, compute: 1ms, group: [2, 3], after: a}]", "step 'b' does not wait for 'a'"},
           {first + "{name: b, compute: 1ms, group: [2]}]", "give 'after' if they should run side by side"},
           {"steps=[{collective: allreduce, size: 1K, root: 1}]", "'root' has no effect on allreduce"},
           {"steps=[{collective: barrier, size: 1K}]", "'size' has no effect on barrier"},
           {"steps=[{collective: allreduce, size: 1K, group: node}]", "each of its groups has one rank"},
           {"steps=[{collective: allgather, size: 8}]", "is run as 0 B"},
           {"size=1M steps=[{collective: allreduce, size: 1K}]", "the scenario's 'size' has no effect"},
           {"algorithm=ring steps=[{collective: barrier, algorithm: default}]", "the scenario's 'algorithm' has no"},
           {"root=1 steps=[{collective: barrier}]", "the scenario's 'root' has no effect"},
           {"steps=[{flops: 1e12}]", "computing takes 0 s"}})
    CHECK_CONTAINS(warning_of(row.first), row.second);
  for (const std::string& keys : std::vector<std::string>{
           first + "{compute: 1ms, group: [2, 3], after: []}]", first + "{compute: 1ms, group: [1, 2]}]",
           "size=1K root=1 algorithm=binomial steps=[{collective: reduce}, {collective: reduce, size: 2K}]",
           "platform.compute_rate=1TFLOP/s steps=[{flops: 1e12}]"})
    CHECK(warning_of(keys) == "");
}

TEST_CASE("the remedy for a wait that binds no rank works") {
  const Json result = result_of(
      "ranks=2 steps=[{compute: 1ms, group: [0]}, {collective: sendrecv, size: 25kB}, {compute: 1ms, group: [1]}]");
  CHECK(result["time_s"] == close_to(2003 * us));
  CHECK_FALSE(result.contains("warning"));
}

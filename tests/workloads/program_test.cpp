#include <fmt/core.h>

#include "report/formats.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"
#include "workloads/program/groups.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// On `ideal`, 25 kB take 1 us, after 2 us of latency.
constexpr double us = 1e-6;

}  // namespace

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

TEST_CASE("a loop runs its steps again and again, and counts the traffic of every repeat") {
  // A ring allreduce of 100 kB on four ranks is six steps of 3 us, with 24 messages of 25 kB.
  const Json result = result_of(
      "ranks=4 algorithm=ring size=100kB steps=[{compute: 7us}, {name: epoch, repeat: 3, steps: [{name: layers, "
      "repeat: "
      "50000, steps: [{compute: 2us}, {name: sum, collective: allreduce}]}, {compute: 1ms}]}, {compute: 5us}]");
  CHECK(result["verified"] == true);
  CHECK(result["time_s"] == close_to((7 + 3 * (50'000 * 20 + 1000) + 5) * us));
  CHECK(result["delivery_s"] == close_to((7 + 3 * 50'000 * 20 + 2000) * us));
  CHECK(result["messages"] == 3 * 50'000 * 24);
  CHECK(result["bytes_by_tier"]["network"] == int64_t{3} * 50'000 * 600'000);
  const Json& layers = result["steps"][2];
  CHECK(layers["repeat"] == 50'000);
  CHECK(layers["loop"] == "epoch");
  CHECK(layers["time_s"] == close_to(50'000 * 20 * us));
  CHECK(result["steps"][4]["start_s"] == close_to(9 * us));
  CHECK(result["steps"][4]["time_s"] == close_to(18 * us));
  CHECK(result["steps"][6]["finish_s"] == close_to(result["time_s"]));
  CHECK(time_of("ranks=4 repeat=1000 steps=[{compute: 3us}]") == close_to(3000 * us));
}

TEST_CASE("a rank repeats a loop when it has left all of its steps, and one outside the loop goes on") {
  CHECK(time_of("ranks=2 repeat=10 steps=[{collective: sendrecv, size: 250kB}, {compute: 1us, after: []}]") ==
        close_to(120 * us));
  const Json result = result_of(
      "ranks=3 steps=[{repeat: 100, steps: [{compute: 1us, group: [0, 1]}]}, {compute: 30us, group: [2], after: []}]");
  CHECK(result["per_rank"][0]["finish_s"] == close_to(100 * us));
  CHECK(result["per_rank"][2]["finish_s"] == close_to(30 * us));
}

TEST_CASE("each step may have a library of its own") {
  const std::string keys = "platform=dgx-h100 nodes=1 size=1MiB ";
  const Json result =
      result_of(keys + "library=nccl steps=[{collective: allreduce}, {collective: barrier, library: openmpi}]");
  CHECK(result["steps"][0]["algorithm"] == "nccl");
  CHECK(result["steps"][1]["time_s"] ==
        close_to(time_of("platform=dgx-h100 nodes=1 library=openmpi collective=barrier"), 1e-6));
}

TEST_CASE("a loop that is written wrongly is refused") {
  for (const auto& row : std::map<std::string, std::string>{
           {"{repeat: 2, compute: 1us}", "'repeat' and 'steps' go together"},
           {"{steps: [{compute: 1us}]}", "'repeat' and 'steps' go together"},
           {"{repeat: 0, steps: [{compute: 1us}]}", "from 1 to"},
           {"{repeat: 2, steps: []}", "needs at least one"},
           {"{repeat: 2, size: 1K, steps: [{compute: 1us}]}", "a loop takes no 'size'"},
           {"{repeat: 2, steps: [{compute: 1us, after: first}]}", "'first' is in another list of steps"},
           {"{repeat: 99999999, steps: [{repeat: 99999999, steps: [{collective: allreduce, size: 1G}]}]}",
            "more bytes than can be counted"}})
    CHECK_CONTAINS(refusal_of("ranks=2 steps=[{name: first, compute: 1us}, " + row.first + "]"), row.second);
  CHECK_CONTAINS(refusal_of("ranks=2 collective=barrier repeat=2"), "it is for 'steps'");
}

TEST_CASE("a send goes one way, from the first rank of its group") {
  const Json result = result_of(
      "ranks=3 steps=[{compute: 10us, group: [2]}, {collective: send, group: [2, 0], size: 25kB}, {compute: 1us}]");
  CHECK(result["verified"] == true);
  CHECK(result["traffic"] == Json::parse(R"([{"src": 2, "dst": 0, "messages": 1, "bytes": 25000}])"));
  CHECK(result["per_rank"][0]["finish_s"] == close_to((10 + 3 + 1) * us));
  CHECK(result["per_rank"][1]["finish_s"] == close_to(1 * us));
  CHECK(result_of("platform=dgx-h100 nodes=2 library=nccl steps=[{collective: send, group: across-nodes, size: 1MB}]")
            ["bytes_sent"] == 8'000'000);
}

TEST_CASE("a group may span several axes, and lie at some indices of an axis") {
  const auto pairs = [](const std::string& keys) {
    std::string text;
    const Json result = result_of("mesh={pipeline: 3, data: 2, tensor: 2} steps=[{size: 1kB, " + keys + "}]");
    for (const Json& pair : result["traffic"]) text += fmt::format("{}>{} ", pair["src"].dump(), pair["dst"].dump());
    return text;
  };
  CHECK(pairs("collective: sendrecv, group: [data, tensor], at: {pipeline: 1}") == "4>5 5>6 6>7 7>4 ");
  CHECK(pairs("collective: send, group: [pipeline, tensor]") == "0>1 2>3 ");
  CHECK(pairs("collective: send, group: pipeline, at: {pipeline: [2, 1], tensor: 0}") == "8>4 10>6 ");
  const std::string step = "mesh={a: 2, b: 2} steps=[{compute: 1us, ";
  CHECK_CONTAINS(refusal_of(step + "group: [a, a]}]"), "listed twice");
  CHECK_CONTAINS(refusal_of(step + "at: {a: 2}}]"), "from 0 to 1");
  CHECK_CONTAINS(refusal_of(step + "group: [0, 1], at: {a: 1}}]"), "no rank");
  CHECK_CONTAINS(refusal_of("ranks=2 steps=[{compute: 1us, at: {a: 0}}]"), "needs a 'mesh'");
}

TEST_CASE("a step's alltoall may be skewed") {
  // Of each rank's 150 kB, one of the two draws 100 kB.
  CHECK(time_of("ranks=4 steps=[{collective: alltoall, algorithm: linear, group: [[0, 1], [2, 3]], size: 150kB, "
                "alltoall.skew: 1}]") == close_to((2 + 4) * us, 1e-4));
  CHECK_CONTAINS(refusal_of("ranks=2 steps=[{collective: allreduce, size: 1kB, alltoall.skew: 1}]"),
                 "does not go with");
}

TEST_CASE("a step's time is parted into transfer and waiting, over all repeats") {
  // Rank 1 waits 1 ms for its late peer once, and 10 us in every repeat.
  const std::string program =
      "mesh={pair: 2} arrival={late_rank: 0, by: 1ms} steps=[{repeat: 100, steps: [{repeat: 50, steps: [{compute: "
      "10us, "
      "group: [0]}, {collective: sendrecv, group: pair, size: 25kB}]}]}]";
  const Json step = result_of(program)["steps"][3];
  CHECK(step["group"] == "pair");
  CHECK(step["calls"] == 5000);
  CHECK(step["transfer_s"] == close_to(5000 * 3 * us, 1e-6));
  CHECK(step["waiting_s"] == close_to((1000 + 5000 * 10) * us / 2, 1e-6));
  CHECK_CONTAINS(render(std::vector{simulate(request_of(program))}, Format::table), "pair    5000");
}

#include <fmt/core.h>

#include "algorithms/registry.hpp"
#include "check/check.hpp"
#include "run/load.hpp"
#include "support/integer_run.hpp"
#include "support/problems.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

constexpr std::array layered_collectives{Collective::allreduce, Collective::allgather, Collective::reduce_scatter,
                                         Collective::reduce, Collective::broadcast};

Schedule checked_schedule(const std::string& name, Call call, const Machine& machine, const Settings& settings = {}) {
  call.ranks = static_cast<int>(machine.slots.size());
  INFO(name, " ", name_of(call.collective), " on ", call.ranks, ", root ", call.root, ", count ", call.count);
  Schedule schedule =
      make_plan(*find_algorithm(call.collective, name), {.call = call, .machine = machine, .settings = settings})
          .schedule();
  CHECK(error_of([&] { check(schedule); }) == "");
  return schedule;
}

// By sender.
std::vector<Bytes> bytes_between(int Slot::*units, const Schedule& schedule, const Machine& machine) {
  std::vector<Bytes> sent(machine.slots.size());
  for (const auto& [pair, traffic] : count_traffic(schedule))
    if (machine.slots[pair.first].*units != machine.slots[pair.second].*units) sent[pair.first] += traffic.bytes;
  return sent;
}

void check_every_call(const std::string& name, const Machine& machine, Collective collective,
                      const Settings& settings = {}) {
  const int roots = collective == Collective::reduce || collective == Collective::broadcast
                        ? static_cast<int>(machine.slots.size())
                        : 1;
  for (Rank root = 0; root < roots; ++root)
    for (const Count count : {2, 24, 53})
      for (const auto mode : {Layout::Mode::out_of_place, Layout::Mode::in_place})
        checked_schedule(name, {collective, 0, count, 4_B, root, {mode}}, machine, settings);
}

std::vector<std::string> phases_of(const Json& result) {
  std::vector<std::string> names;
  for (const Json& phase : result["phases"]) names.push_back(phase["name"]);
  return names;
}

}  // namespace

TEST_CASE("three levels verify, also when neighbouring ranks lie far apart") {
  Machine machine = torus_machine({2, 3, 2}, 2, 4);
  for (const bool shuffled : {false, true}) {
    if (shuffled)
      for (size_t rank = 0; rank < 24; ++rank)
        machine.slots[rank] = torus_machine({2, 3, 2}, 2, 4).slots[rank * 7 % 24];
    for (const Collective collective : layered_collectives)
      for (const char* name : {"hierarchical", "torus"}) check_every_call(name, machine, collective);
    for (const char* name : {"hierarchical", "torus"})
      check_every_call(name, machine, Collective::allreduce, {{"form", "leaders"}});
  }
  for (const Collective collective : layered_collectives)
    CHECK(computes_its_collective(checked_schedule("torus", {collective, 0, 3, 4_B, 1}, torus_machine({2}, 2))));
}

TEST_CASE("any algorithm can serve a level") {
  const Machine machine = torus_machine({4}, 2, 2);
  int served = 0;
  for (const Algorithm& algorithm : registry()) {
    const bool is_mpi = algorithm.belongs_to(Library::mpich) || algorithm.belongs_to(Library::openmpi);
    if (!is_mpi || algorithm.name == "segmented-ring" ||
        std::ranges::count(layered_collectives, algorithm.collective) == 0)
      continue;
    INFO(algorithm.name);
    const std::string recipe = algorithm.name + "+default";
    const Settings settings{{"node", recipe}, {"fabric", recipe}, {"dcn", recipe}};
    for (const Collective collective : {algorithm.collective, Collective::allreduce})
      for (const auto mode : {Layout::Mode::out_of_place, Layout::Mode::in_place})
        checked_schedule("hierarchical", {collective, 0, 66, 4_B, 5, {mode}}, machine, settings);
    ++served;
  }
  CHECK(served >= 40);
}

TEST_CASE("a chip sends only its shard over the DCN: 24 MiB of 1 GiB, with 4 slices of 64") {
  const Machine machine = torus_machine({4, 4, 4}, 4, 4);
  const Call call{Collective::allreduce, 0, 1_GiB / 4_B};
  for (const Schedule& schedule :
       {checked_schedule("hierarchical", call, machine), checked_schedule("torus", call, machine),
        checked_schedule("hierarchical", call, machine, {{"node", "none"}, {"fabric", "torus"}, {"dcn", "ring"}})}) {
    CHECK(bytes_between(&Slot::pod, schedule, machine) == std::vector(256, 24_MiB));
    CHECK(count_load(schedule).sent == std::vector(256, 2_GiB * 63 / 64 + 24_MiB));
  }
}

TEST_CASE("allgather crosses the DCN first and reduce-scatter last, so each block crosses it once a pod") {
  const Machine machine = torus_machine({2, 4}, 3, 4);
  for (const Collective collective : {Collective::allgather, Collective::reduce_scatter})
    CHECK(bytes_between(&Slot::pod, checked_schedule("hierarchical", {collective, 0, 256}, machine, {{"dcn", "ring"}}),
                        machine) == std::vector(24, 2_KiB));
}

TEST_CASE("on a torus every message goes to a neighbour along one axis") {
  const std::vector<int> axes{3, 4, 5};
  for (const Collective collective : layered_collectives) {
    const Traffic traffic = count_traffic(checked_schedule("torus", {collective, 0, 61, 4_B, 38}, torus_machine(axes)));
    CHECK(traffic.size() >= 59);
    for (const auto& [pair, sent] : traffic) {
      int hops = 0;
      for (int axis = 2, stride = 1; axis >= 0; stride *= axes[axis--]) {
        const int apart = wrap(pair.first / stride - pair.second / stride, axes[axis]);
        hops += std::min(apart, axes[axis] - apart);
      }
      CHECK(hops == 1);
    }
  }
}

TEST_CASE("unequal groups take the leader form, or are refused") {
  Machine machine = torus_machine({2, 4}, 2, 4);
  machine.slots.resize(13);
  for (const Collective collective : {Collective::allreduce, Collective::reduce, Collective::broadcast})
    for (const char* name : {"hierarchical", "torus"}) check_every_call(name, machine, collective);

  const std::string job = "platform=dgx-h100 ranks=13 algorithm=hierarchical count=1000 ";
  const Json result = result_of(job + "collective=allreduce");
  CHECK(result["settings"]["form"] == "leaders");
  CHECK(phases_of(result) == std::vector<std::string>{"node reduce", "fabric allreduce", "node broadcast"});
  CHECK_CONTAINS(refusal_of(job + "collective=allreduce algorithm.form=shards"), "needs groups of one size");
  CHECK_CONTAINS(refusal_of(job + "collective=allgather"), "needs groups of one size");
}

TEST_CASE("a level takes its algorithms and their parameters from its recipe") {
  const std::string job = "platform=dgx-h100 nodes=4 algorithm=hierarchical size=1MiB ";
  const Json rings = result_of(job + "collective=allreduce algorithm.node=ring algorithm.fabric=recursive-doubling");
  CHECK(phases_of(rings) == std::vector<std::string>{"node reduce-scatter", "fabric allreduce", "node allgather"});
  CHECK(rings["messages"] == 32 * (7 + 2 + 7));
  CHECK(result_of(
            job +
            "collective=broadcast algorithm.node=linear algorithm.fabric=ring+pipeline:segment=64KiB")["messages"] ==
        4 * 7 + 3 * 16);
}

TEST_CASE("NCCL's streams can serve the levels, alone or beside MPI's messages") {
  for (const Json& result :
       results_of("platform=dgx-h100 nodes=3 library=nccl count=[1, 100003] buffers=[in-place, out-of-place] root=11 "
                  "collective=[allreduce, allgather, reduce-scatter, reduce, broadcast] algorithm={name: hierarchical, "
                  "node: [default, nccl-ring], fabric: [nccl-tree+nccl-ring, mpich]}")) {
    INFO(result["swept"].dump(), result.value("error", ""), result.value("skipped", ""));
    CHECK(result.value("verified", false));
    CHECK(result.value("time_s", 0.0) > 0);
  }
}

TEST_CASE("a recipe that cannot be followed says why") {
  const std::string job = "platform=dgx-h100 nodes=4 collective=allreduce algorithm=hierarchical count=16 ";
  CHECK_CONTAINS(refusal_of(job + "algorithm.node=rnig"), "did you mean 'ring'");
  CHECK_CONTAINS(refusal_of(job + "algorithm.fabric=none"), "unknown algorithm 'none'");
  CHECK_CONTAINS(refusal_of(job + "algorithm.fabric=rabenseifner:splt=last"), "did you mean 'split'");
  CHECK_CONTAINS(refusal_of(job + "algorithm.fabric=rabenseifner:last"), "PARAMETER=VALUE");
  CHECK_CONTAINS(refusal_of(job + "algorithm.node=rabenseifner"), "node level needs an algorithm for reduce-scatter");
  CHECK_CONTAINS(refusal_of(job + "algorithm.fabric=rabenseifner"),
                 "at the fabric level, with 4 ranks and a count of 2, rabenseifner allreduce needs");
  CHECK_CONTAINS(refusal_of("collective=allreduce algorithm=torus ranks=4 count=4"),
                 "needs a platform that is a mesh or a torus");
}

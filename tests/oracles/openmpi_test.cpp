#include <unistd.h>

#include <sstream>

#include "core/files.hpp"
#include "oracles/openmpi_calls.hpp"
#include "oracles/thresholds.hpp"
#include "support/environment.hpp"

using namespace collsim;
using namespace collsim::test;
using enum Collective;

namespace {

bool openmpi_available() { return program_available("mpicc.openmpi") && program_available("mpirun.openmpi"); }

const std::string& program() {
  static const Folder folder;
  static const std::string path = [] {
    const Output compiled = run_shell(
        fmt::format("mpicc.openmpi '{}' -o '{}'", source_path("tests/oracles/openmpi_calls.c"), folder.path("calls")));
    REQUIRE_MESSAGE(compiled.status == 0, compiled.err);
    return folder.path("calls");
  }();
  return path;
}

// What Open MPI's monitoring counts when the program makes one call, on this machine's shared memory.
Traffic monitored_traffic(int ranks, const std::string& options, const std::string& words) {
  const Folder folder;
  const Output run = run_shell(fmt::format(
      "cd '{}' && timeout 120 mpirun.openmpi {} -np {} --oversubscribe --bind-to none --mca oob_tcp_if_include lo "
      "--mca btl self,vader --mca pml ob1,monitoring --mca pml_monitoring_enable 2 "
      "--mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename out {} '{}' {}",
      folder.path(), geteuid() == 0 ? "--allow-run-as-root" : "", ranks, options, program(), words));
  REQUIRE_MESSAGE(run.status == 0, run.err);
  Traffic traffic;
  for (Rank rank = 0; rank < ranks; ++rank) {
    std::istringstream lines(read_file(folder.path(fmt::format("out.{}.prof", rank))));
    for (std::string line; std::getline(lines, line);) {
      std::istringstream fields(line);
      std::string kind;
      std::pair<Rank, Rank> pair;
      int64_t bytes = 0;
      int64_t messages = 0;
      std::string unit;
      fields >> kind >> pair.first >> pair.second >> bytes >> unit >> messages;
      if ((kind != "I" && kind != "E") || messages == 0) continue;
      traffic[pair].bytes += Bytes(bytes);
      traffic[pair].messages += messages;
    }
  }
  return traffic;
}

void compare(const Plan& plan, const std::string& options, const std::string& words) {
  const int ranks = plan.problem.call.ranks;
  INFO(plan.algorithm->name, " on ", ranks, " ranks:", words, " ", options);
  const Traffic theirs = monitored_traffic(ranks, options, words);
  CHECK(theirs.empty() == (plan.problem.call.count == 0 && plan.problem.call.collective != barrier));
  CHECK(to_text(count_traffic(plan.schedule())) == to_text(theirs));
}

// `id` is the algorithm's number in Open MPI's `tuned` component.
void compare_forced(const std::string& name, int id, const Call& call, const Settings& settings = {}) {
  // Only MPI_Reduce_scatter, which takes a count for each rank, has a ring.
  const bool takes_counts = call.collective == reduce_scatter && name == "ring";
  const std::string theirs = takes_counts                                 ? "reduce_scatter"
                             : call.collective == reduce_scatter          ? "reduce_scatter_block"
                             : call.collective == broadcast               ? "bcast"
                             : call.uneven && call.collective == alltoall ? "alltoallv"
                                                                          : name_of(call.collective);
  static const std::map<std::string, std::string> suffixes{
      {"segment", "segmentsize"}, {"fanout", "chain_fanout"}, {"radix", "knomial_radix"}, {"window", "max_requests"}};
  std::string options =
      fmt::format("--mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_{}_algorithm {}", theirs, id);
  for (const auto& [parameter, value] : settings)
    options += fmt::format(" --mca coll_tuned_{}_algorithm_{} {}", theirs, suffixes.at(parameter), to_string(value));
  compare(plan_of(Library::openmpi, name, call, settings), options,
          words_of(call, takes_counts ? "reduce-scatter-v" : ""));
}

void compare_default(const Call& call) { compare(plan_of(Library::openmpi, "openmpi", call), "", words_of(call)); }

}  // namespace

TEST_CASE("reduce and allreduce send what Open MPI does, pair by pair") {
  if (!openmpi_available()) return;
  compare_forced("linear", 1, {reduce, 5, 101, 4_B, 3});
  compare_forced("chain", 2, {reduce, 9, 101, 4_B, 3}, {{"fanout", 3}, {"segment", 103}});
  compare_forced("pipeline", 3, {reduce, 5, 101, 4_B, 1}, {{"segment", 102}});
  compare_forced("binary", 4, {reduce, 9, 101, 4_B, 5}, {{"segment", 256}});
  compare_forced("binomial", 5, {reduce, 7, 101, 4_B, 3});
  compare_forced("in-order", 6, {reduce, 9, 101, 4_B, 3});
  compare_forced("rabenseifner", 7, {reduce, 13, 13, 8_B, 3});
  compare_forced("linear", 1, {allreduce, 3, 101});
  compare_forced("nonoverlapping", 2, {allreduce, 7, 101});
  compare_forced("recursive-doubling", 3, in_place({allreduce, 7, 2, 8_B}));
  compare_forced("ring", 4, {allreduce, 5, 103});
  compare_forced("segmented-ring", 5, {allreduce, 5, 1037}, {{"segment", 240}});
  compare_forced("rabenseifner", 6, {allreduce, 7, 103});
}

TEST_CASE("broadcast sends what Open MPI does, pair by pair") {
  if (!openmpi_available()) return;
  compare_forced("linear", 1, {broadcast, 3, 101, 4_B, 1});
  compare_forced("chain", 2, {broadcast, 7, 101, 4_B, 3}, {{"segment", 128}});
  compare_forced("pipeline", 3, {broadcast, 5, 101, 4_B, 3}, {{"segment", 100}});
  compare_forced("split-binary", 4, {broadcast, 6, 101, 4_B, 3});
  compare_forced("binary", 5, {broadcast, 9, 101, 4_B, 5});
  compare_forced("binomial", 6, {broadcast, 7, 101, 4_B, 3}, {{"segment", 200}});
  compare_forced("knomial", 7, {broadcast, 11, 101, 4_B, 3}, {{"radix", 3}, {"segment", 200}});
  compare_forced("scatter-doubling", 8, {broadcast, 11, 13, 4_B, 5});
  compare_forced("scatter-ring", 9, {broadcast, 7, 8, 4_B, 3});
}

TEST_CASE("the collectives with counts send what Open MPI does, pair by pair, and by its choice") {
  if (!openmpi_available()) return;
  compare_forced("bruck", 2, with_counts({allgatherv, 7, 11}));
  compare_forced("linear", 1, uneven({alltoallv, 5, 11}));
  for (const Count bytes : {255, 256, 4096, 16384}) compare_default(with_counts({allgatherv, 6, bytes, 1_B}));
  compare_default(with_counts({allgatherv, 5, 256, 1_B}));
  compare_default(with_counts({allgatherv, 2, 2048, 1_B}));
  compare_default(with_counts({gatherv, 5, 11, 4_B, 4}));
  compare_default(with_counts({scatterv, 5, 11, 4_B, 4}));
  compare_default(uneven({alltoallv, 3, 11}));
}

TEST_CASE("the collectives with a block for each rank send what Open MPI does, pair by pair") {
  if (!openmpi_available()) return;
  compare_forced("linear", 1, {allgather, 5, 11});
  compare_forced("bruck", 2, {allgather, 7, 11});
  compare_forced("recursive-doubling", 3, {allgather, 8, 11});
  compare_forced("ring", 4, {allgather, 3, 11});
  compare_forced("neighbor", 5, {allgather, 6, 11});
  compare_forced("two-proc", 6, {allgather, 2, 11});
  compare_forced("linear", 1, {reduce_scatter, 5, 11});
  compare_forced("recursive-doubling", 2, {reduce_scatter, 11, 11});
  compare_forced("recursive-halving", 3, {reduce_scatter, 7, 11});
  compare_forced("butterfly", 4, {reduce_scatter, 11, 11});
  compare_forced("butterfly", 4, {reduce_scatter, 4, 11});
  compare_forced("ring", 3, {reduce_scatter, 5, 11});
  compare_forced("linear", 1, {alltoall, 3, 11});
  compare_forced("pairwise", 2, {alltoall, 3, 11});
  compare_forced("bruck", 3, {alltoall, 7, 11});
  compare_forced("linear-sync", 4, {alltoall, 5, 11}, {{"window", 2}});
  compare_forced("pairwise", 2, uneven({alltoall, 5, 11}));
  compare_forced("two-proc", 5, {alltoall, 2, 11});
  compare_forced("linear", 1, {gather, 3, 11, 4_B, 1});
  compare_forced("binomial", 2, {gather, 7, 11, 4_B, 3});
  compare_forced("linear-sync", 3, {gather, 3, 11, 4_B, 1});
  compare_forced("linear", 1, {scatter, 3, 11, 4_B, 1});
  compare_forced("binomial", 2, {scatter, 7, 11, 4_B, 5});
  compare_forced("linear-nb", 3, {scatter, 3, 11, 4_B, 1});
}

TEST_CASE("scans send what Open MPI does, pair by pair") {
  if (!openmpi_available()) return;
  for (const Collective collective : {scan, exscan}) {
    compare_forced("recursive-doubling", 2, {collective, 7, 11});
    compare_default({collective, 5, 11});
  }
}

TEST_CASE("barriers send what Open MPI does, pair by pair") {
  if (!openmpi_available()) return;
  compare_forced("linear", 1, {barrier, 3});
  compare_forced("double-ring", 2, {barrier, 3});
  compare_forced("recursive-doubling", 3, {barrier, 7});
  compare_forced("dissemination", 4, {barrier, 5});
  compare_forced("tree", 6, {barrier, 7});
}

TEST_CASE("the selector sends what Open MPI does by default, on both sides of thresholds and in its fallbacks") {
  if (!openmpi_available()) return;
  for (const Count bytes : {3, 15, 16, 8191, 8192}) compare_default({allreduce, 5, bytes, 1_B});
  compare_default({allreduce, 3, 16384});
  compare_default({allreduce, 3, 0});
  for (const Count bytes : {4095, 4096, 65536}) compare_default({reduce, 7, bytes, 1_B, 3});
  compare_default({reduce, 3, 1, 4_B, 1});
  for (const Count bytes : {4095, 4096}) compare_default({broadcast, 9, bytes, 1_B, 5});
  compare_default({broadcast, 5, 1 << 20, 1_B, 3});
  compare_default({allgather, 7, 256});
  for (const Count bytes : {7, 8, 32}) compare_default({reduce_scatter, 7, bytes, 1_B});
  for (const Count bytes : {511, 512}) compare_default({alltoall, 17, bytes, 1_B});
  compare_default(in_place({alltoall, 6, 11}));
  compare_default(uneven({alltoall, 5, 11}));
  for (const Count bytes : {1023, 1024, 262144}) compare_default({gather, 5, bytes, 1_B, 1});
  for (const Count bytes : {2047, 2048}) compare_default({scatter, 5, bytes, 1_B, 3});
  compare_default({barrier, 5});
}

TEST_CASE("Open MPI follows exported rules on both sides of each threshold, and only on the ranks tuned") {
  if (!openmpi_available()) return;
  const Folder folder;
  const std::string rules = folder.path("rules");
  const std::string options = "--mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_dynamic_rules_filename " + rules;
  const std::string scenario =
      "platform=cpu-infiniband ranks=6 'collective=[allreduce, broadcast, allgather, alltoall]' 'size={from: 64B, to: "
      "1MiB}' --tolerance 8%";
  for (const Plan& plan : plans_beside_thresholds(Library::openmpi, scenario, rules))
    compare(plan, options, words_of(plan.problem.call));
  for (const int ranks : {5, 7}) {
    const Call call{allreduce, ranks, 4096};
    compare(plan_of(Library::openmpi, "openmpi", call), options, words_of(call));
  }
}

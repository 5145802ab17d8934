#include <sstream>

#include "core/files.hpp"
#include "oracles/openmpi_calls.hpp"
#include "oracles/thresholds.hpp"
#include "support/environment.hpp"

using namespace collsim;
using namespace collsim::test;
using enum Collective;

namespace {

// MPICH's functions, and collsim's names for them.
const std::map<std::string, std::string>& algorithms() {
  static const std::map<std::string, std::string> names{
      {"MPIR_Reduce_intra_binomial", "binomial"},
      {"MPIR_Reduce_intra_reduce_scatter_gather", "rabenseifner"},
      {"MPIR_Allreduce_intra_recursive_doubling", "recursive-doubling"},
      {"MPIR_Allreduce_intra_reduce_scatter_allgather", "rabenseifner"},
      {"MPIR_Bcast_intra_binomial", "binomial"},
      {"MPIR_Bcast_intra_scatter_recursive_doubling_allgather", "scatter-doubling"},
      {"MPIR_Bcast_intra_scatter_ring_allgather", "scatter-ring"},
      {"MPIR_Allgather_intra_recursive_doubling", "recursive-doubling"},
      {"MPIR_Allgather_intra_brucks", "bruck"},
      {"MPIR_Allgather_intra_ring", "ring"},
      {"MPIR_Reduce_scatter_block_intra_recursive_halving", "recursive-halving"},
      {"MPIR_Reduce_scatter_block_intra_pairwise", "pairwise"},
      {"MPIR_Reduce_scatter_block_intra_recursive_doubling", "recursive-doubling"},
      {"MPIR_Alltoall_intra_brucks", "bruck"},
      {"MPIR_Alltoall_intra_scattered", "scattered"},
      {"MPIR_Alltoall_intra_pairwise", "pairwise"},
      {"MPIR_Alltoall_intra_pairwise_sendrecv_replace", "pairwise-replace"},
      {"MPIR_Alltoallv_intra_scattered", "scattered"},
      {"MPIR_Allgatherv_intra_recursive_doubling", "recursive-doubling"},
      {"MPIR_Allgatherv_intra_brucks", "bruck"},
      {"MPIR_Allgatherv_intra_ring", "ring"},
      {"MPIR_Gatherv_allcomm_linear", "linear"},
      {"MPIR_Scatterv_allcomm_linear", "linear"},
      {"MPIR_Gather_intra_binomial", "binomial"},
      {"MPIR_Scatter_intra_binomial", "binomial"},
      {"MPIR_Scan_intra_smp", "smp"},
      {"MPIR_Scan_intra_recursive_doubling", "recursive-doubling"},
      {"MPIR_Exscan_intra_recursive_doubling", "recursive-doubling"},
      {"MPIR_Barrier_intra_dissemination", "dissemination"},
      {"MPIR_Barrier_intra_smp", "smp"}};
  return names;
}

bool mpich_available() { return program_available("mpicc.mpich") && program_available("mpiexec.mpich"); }

// The shared library hides the functions to be watched, so this links the static one.
const std::string& observer() {
  static const Folder folder;
  static const std::string path = [] {
    std::string list;
    std::string wraps;
    const auto wrap = [&](const char* kind, const std::string& function) {
      list += fmt::format("{}({})\n", kind, function);
      wraps += " -Wl,--wrap=" + function;
    };
    for (const char* send : {"MPIC_Send", "MPIC_Isend", "MPIC_Sendrecv", "MPIC_Sendrecv_replace"}) wrap("SEND", send);
    for (const auto& algorithm : algorithms()) wrap("ALGORITHM", algorithm.first);
    folder.write("wrapped.h", list);
    const Output compiled = run_shell(
        fmt::format("cd '{}' && cc -I. $(pkg-config --cflags mpich) '{}' '{}' {} -l:libmpich.a -lpthread -lhwloc "
                    "-l:libucp.so.0 -l:libucs.so.0 -lm -o calls",
                    folder.path(), source_path("tests/oracles/openmpi_calls.c"),
                    source_path("tests/oracles/mpich_observer.c"), wraps));
    REQUIRE_MESSAGE(compiled.status == 0, compiled.err);
    return folder.path("calls");
  }();
  return path;
}

struct Outcome {
  std::string algorithm;           ///< the first that is entered
  std::vector<std::string> sends;  ///< by rank, in the order made
};

std::string send_text(Rank to, int64_t bytes) { return fmt::format("{} B to {}; ", bytes, to); }

// One run, on this machine's shared memory, makes all the calls.
std::vector<Outcome> observe(const std::vector<Call>& calls, const std::string& environment = "") {
  const int ranks = calls.front().ranks;
  std::string words;
  for (const Call& call : calls) words += words_of(call);
  const Folder folder;
  const Output run = run_shell(fmt::format(
      "cd '{}' && UCX_TLS=self,sm MPIR_CVAR_DEVICE_COLLECTIVES=none {} timeout 300 mpiexec.mpich -launcher fork "
      "-hosts 127.0.0.1 -iface lo -n {} '{}' {}",
      folder.path(), environment, ranks, observer(), words));
  REQUIRE_MESSAGE(run.status == 0, run.err);

  std::vector<Outcome> seen(calls.size(), {.sends = std::vector<std::string>(ranks)});
  for (Rank rank = 0; rank < ranks; ++rank) {
    std::istringstream log(read_file(folder.path(fmt::format("out.{}", rank))));
    size_t call = 0;
    for (std::string verb, object; log >> call >> verb >> object;) {
      int64_t bytes = 0;
      if (verb == "chose" && seen.at(call).algorithm.empty()) seen[call].algorithm = algorithms().at(object);
      if (verb != "sent" || !(log >> bytes) || std::stoi(object) == rank) continue;
      // The byte with which a barrier releases a node is no payload, and neither is a scan's flag.
      const bool is_flag = calls.at(call).collective == barrier || (calls[call].collective == scan && bytes == 4);
      seen[call].sends[rank] += send_text(std::stoi(object), is_flag ? 0 : bytes);
    }
  }
  return seen;
}

// MPICH numbers the ranks of a node, and the nodes' leaders, from 0. As in observe(), a rank's own number is left out.
std::vector<std::string> sends_of(const Schedule& schedule, int per_node = 1) {
  std::vector<std::string> sends(schedule.call.ranks);
  for (const Operation& op : schedule.operations)
    if (const Rank to = op.from / per_node == op.to / per_node ? op.to % per_node : op.to / per_node;
        !op.is_local() && to != op.from)
      sends[op.from] += send_text(to, schedule.payload(op).value());
  return sends;
}

void compare_all(const std::vector<Call>& calls) {
  const std::vector<Outcome> seen = observe(calls);
  for (size_t i = 0; i < calls.size(); ++i) {
    INFO(calls[i].ranks, " ranks:", words_of(calls[i]));
    const Plan plan = plan_of(Library::mpich, "mpich", calls[i]);
    CHECK(seen[i].algorithm == plan.algorithm->name);
    CHECK(join(sends_of(plan.schedule()), "| ") == join(seen[i].sends, "| "));
  }
}

// The last size that each rule covers, and the first that it does not.
std::vector<Call> calls_at_thresholds(int ranks, Count allgather_limit) {
  std::vector<Call> calls;
  const auto around = [&](Collective collective, Count last) {
    for (const Count bytes : {last, last + 1}) calls.push_back({collective, ranks, bytes, 1_B, 3});
  };
  around(reduce, 2048);
  around(allreduce, 8);
  around(broadcast, 12288);
  around(broadcast, 524288);
  around(allgather, (allgather_limit - 1) / ranks);
  around(reduce_scatter, (524288 - 1) / ranks);
  around(alltoall, 256);
  around(alltoall, 32768);
  for (const Count bytes : {(allgather_limit - 1) / ranks, (allgather_limit - 1) / ranks + 1, Count{100'000}})
    calls.push_back(with_counts({allgatherv, ranks, bytes, 1_B}));
  calls.insert(calls.end(), {with_counts({gatherv, ranks, 11, 4_B, 4}),
                             with_counts({scatterv, ranks, 11, 4_B, 4}),
                             uneven({alltoallv, ranks, 11}),
                             {allreduce, ranks, 3, 8_B},
                             in_place({alltoall, ranks, 11}),
                             uneven({alltoall, ranks, 11}),
                             {gather, ranks, 11, 4_B, 3},
                             {gather, ranks, 1001, 4_B, 3},
                             {scatter, ranks, 11, 4_B, 3},
                             {barrier, ranks}});
  return calls;
}

}  // namespace

TEST_CASE("the selector chooses as MPICH does, and every rank makes MPICH's sends in MPICH's order") {
  if (!mpich_available()) return;
  compare_all(calls_at_thresholds(7, 81920));
  compare_all(calls_at_thresholds(8, 524288));
  compare_all(calls_at_thresholds(9, 81920));
}

TEST_CASE("scans make MPICH's sends in its order, on one node, on three and with a node for each rank") {
  if (!mpich_available()) return;
  const std::vector<Call> calls{{scan, 6, 11}, {exscan, 6, 11}};
  for (const int nodes : {1, 3, 6}) {
    const std::vector<Outcome> seen =
        observe(calls, fmt::format("MPIR_CVAR_NUM_CLIQUES={} MPIR_CVAR_CLIQUES_BY_BLOCK=1", nodes));
    for (size_t i = 0; i < calls.size(); ++i) {
      INFO(nodes, " nodes:", words_of(calls[i]));
      Problem problem = plan_of(Library::mpich, "recursive-doubling", calls[i]).problem;
      for (Rank rank = 0; rank < 6; ++rank) problem.machine.slots[rank].node = rank / (6 / nodes);
      const Plan plan = make_plan(*find_algorithm(calls[i].collective, "mpich"), problem);
      CHECK(seen[i].algorithm == plan.algorithm->name);
      const int per_node = plan.algorithm->name == "smp" ? 6 / nodes : 1;
      CHECK(join(sends_of(plan.schedule(), per_node), "| ") == join(seen[i].sends, "| "));
    }
  }
}

TEST_CASE("MPICH splits Rabenseifner's vector as `spread` does, and not as the other two") {
  if (!mpich_available()) return;
  const std::vector<Call> calls{{reduce, 13, 261, 8_B, 0}, {reduce, 13, 261, 8_B, 3}, {allreduce, 13, 13, 8_B}};
  const std::vector<Outcome> seen = observe(calls);
  for (size_t i = 0; i < calls.size(); ++i)
    for (const std::string split : {"spread", "last", "halving"}) {
      INFO(split, words_of(calls[i]));
      const Schedule ours = plan_of(Library::mpich, "rabenseifner", calls[i], {{"split", split}}).schedule();
      CHECK((sends_of(ours) == seen[i].sends) == (split == "spread"));
    }
}

TEST_CASE("MPICH follows an exported tree on both sides of each threshold, and keeps its own choice elsewhere") {
  if (!mpich_available()) return;
  const Folder folder;
  const std::string scenario =
      "platform=cpu-infiniband ranks=4 'size={from: 64B, to: 1MiB}' "
      "'collective=[reduce, allreduce, broadcast, allgather, reduce-scatter, alltoall]'";
  std::vector<Plan> plans = plans_beside_thresholds(Library::mpich, scenario, folder.path("rules.json"));
  for (const Call& untuned :
       {Call{gather, 4, 100}, Call{allreduce, 4, 3}, in_place({alltoall, 4, 100}), Call{reduce, 4, 1 << 20}})
    plans.push_back(plan_of(Library::mpich, "mpich", untuned));
  std::vector<Call> calls;
  calls.reserve(plans.size());
  for (const Plan& plan : plans) calls.push_back(plan.problem.call);
  const std::vector<Outcome> seen =
      observe(calls, "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=" + folder.path("rules.json"));
  for (size_t i = 0; i < calls.size(); ++i)
    CHECK_MESSAGE(seen[i].algorithm == plans[i].algorithm->name, words_of(calls[i]));
}

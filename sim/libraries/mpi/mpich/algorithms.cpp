#include "libraries/mpi/algorithms.hpp"
#include "algorithms/stage.hpp"
#include "algorithms/textbook.hpp"
#include "libraries/library.hpp"

namespace collsim::mpi {
namespace {

using namespace textbook;

void barrier_among(Builder& b, const std::vector<Rank>& members, void (*algorithm)(Builder&)) {
  const Vector nothing = [&](Rank r) { return b.input(members[r]); };
  Builder group = b.subgroup(members, {Collective::barrier, static_cast<int>(members.size())}, nothing, nothing);
  algorithm(group);
}

// MPICH releases a node by broadcasting one byte, which stands here as an empty message.
void smp_barrier(Builder& b, const Problem& problem) {
  const std::vector<std::vector<Rank>> nodes = problem.machine.groups_by(&Slot::node);
  std::vector<Rank> leaders;
  for (const std::vector<Rank>& node : nodes) {
    barrier_among(b, node, dissemination);
    leaders.push_back(node.front());
  }
  barrier_among(b, leaders, dissemination);
  for (const std::vector<Rank>& node : nodes)
    barrier_among(b, node, [](Builder& group) { release_down(group, knomial_tree(group, 2, Serving::in_turn)); });
}

// MPICH also tells a node whether anything comes before it, in 4 bytes, which stand here as an empty message.
void smp_scan(Builder& b, const Problem& problem) {
  const std::vector<std::vector<Rank>> nodes = problem.machine.groups_by(&Slot::node);
  const Vector of_node = b.scratch(b.count());
  const Vector up_to_node = b.scratch(b.count());
  const Vector before_node = b.scratch(b.count());
  std::vector<Rank> leaders;
  for (const std::vector<Rank>& node : nodes) {
    run_stage(b, problem, {Collective::scan, node, b.count(), inputs_of(b), outputs_of(b)}, "recursive-doubling");
    b.round("total");
    b.copy(b.output(node.back()), of_node(node.front()));
    leaders.push_back(node.front());
  }
  run_stage(b, problem, {Collective::scan, leaders, b.count(), of_node, up_to_node}, "recursive-doubling");
  for (size_t i = 1; i < leaders.size(); ++i) {
    b.round("pass on");
    b.copy(up_to_node(leaders[i - 1]), before_node(leaders[i]));
  }
  for (const std::vector<Rank>& node : nodes) {
    run_stage(b, problem, {Collective::broadcast, node, 0, before_node, before_node}, "binomial");
    if (node.front() == 0) continue;
    run_stage(b, problem, {Collective::broadcast, node, b.count(), before_node, before_node}, "mpich");
    b.round("add");
    for (const Rank r : node) b.reduce(before_node(r), b.output(r));
  }
}

}  // namespace

void add_mpich_algorithms(Registry& all) {
  using enum Collective;
  all.push_back(with_size_forecast(
      {.name = "smp",
       .collective = barrier,
       .description = "Dissemination within each node and then among the nodes' leaders, who release the rest",
       .cost = {"log2(p) alpha, plus log2(ranks a node) alpha", [](const CostTerms& t) { return log_p(t) * t.alpha; }},
       .build = smp_barrier}));
  all.push_back(with_size_forecast(
      {.name = "smp",
       .collective = scan,
       .description = "A scan in each node and one of the nodes' sums, which each node then broadcasts and adds",
       .conditions = {{"consecutive ranks on each node",
                       [](const Problem& p) { return p.machine.has_consecutive_nodes(); }}},
       .cost = {"that of two scans, two messages and a broadcast"},
       .build = smp_scan}));
  add_offers(all, Library::mpich,
             {{reduce, {"binomial", "rabenseifner"}},
              {allreduce, {"ring", "recursive-doubling", "rabenseifner"}},
              {broadcast, {"binomial", "scatter-doubling", "scatter-ring"}},
              {allgather, {"ring", "recursive-doubling", "bruck"}},
              {reduce_scatter, {"pairwise", "recursive-halving", "recursive-doubling"}},
              {alltoall, {"linear", "scattered", "pairwise", "bruck", "pairwise-replace"}},
              {gather, {"binomial"}},
              {scatter, {"binomial"}},
              {barrier, {"dissemination", "smp"}},
              {sendrecv, {"direct"}},
              {Collective::send, {"direct"}},
              {scan, {"recursive-doubling", "smp"}},
              {exscan, {"recursive-doubling"}},
              {allgatherv, {"ring", "recursive-doubling", "bruck"}},
              {gatherv, {"linear"}},
              {scatterv, {"linear"}},
              {alltoallv, {"scattered", "pairwise-replace"}},
              {summa, {"pull", "join", "rotated-join", "push"}}},
             {.description = "Chooses as MPICH 4.0's default table does", .select = mpich_choice});
}

}  // namespace collsim::mpi

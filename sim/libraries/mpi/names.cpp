#include "libraries/mpi/names.hpp"

#include <algorithm>

#include "core/powers.hpp"

namespace collsim::mpi {

bool CollectiveNames::is_for(Use wanted) const {
  return std::ranges::any_of(algorithms, [&](const Alias& alias) { return alias.is_for(wanted); });
}

// The benchmarks' reduce-scatter is not the call that collsim follows, so only rules name its algorithms.
const NameTable& mpich_names() {
  using enum Collective;
  static const NameTable all{
      {reduce,
       {.name = "Reduce",
        .algorithms = {{"binomial"}, {"rabenseifner", "reduce_scatter_gather"}},
        .size_condition = "avg_msg_size"}},
      {allreduce,
       {.name = "Allreduce",
        .algorithms = {{"recursive-doubling", "recursive_doubling"},
                       {"rabenseifner", "reduce_scatter_allgather"},
                       {"ring"}},
        .size_condition = "avg_msg_size"}},
      {broadcast,
       {.name = "Bcast",
        .algorithms = {{"binomial"},
                       {"scatter-doubling", "scatter_recursive_doubling_allgather"},
                       {"scatter-ring", "scatter_ring_allgather"},
                       {"pipeline", "pipelined_tree", Use::rules}},
        .size_condition = "avg_msg_size"}},
      {allgather,
       {.name = "Allgather",
        .algorithms = {{"recursive-doubling", "recursive_doubling"}, {"bruck", "brucks"}, {"ring"}},
        .size_condition = "total_msg_size"}},
      {reduce_scatter,
       {.name = "Reduce_scatter_block",
        .algorithms = {{"recursive-halving", "recursive_halving", Use::rules},
                       {"pairwise", "pairwise", Use::rules},
                       {"recursive-doubling", "recursive_doubling", Use::rules}},
        .size_condition = "total_msg_size"}},
      {alltoall,
       {.name = "Alltoall",
        .algorithms = {{"bruck", "brucks"},
                       {"scattered"},
                       {"pairwise"},
                       {"pairwise-replace", "pairwise_sendrecv_replace", Use::logs}},
        .size_condition = "total_msg_size"}},
      {gather, {"Gather", {{"binomial", "binomial", Use::logs}}}},
      {scatter, {"Scatter", {{"binomial", "binomial", Use::logs}}}}};
  return all;
}

// Its rules measure each of these by the larger buffer, as `size` does: p blocks where there is one for each rank.
const NameTable& openmpi_names() {
  using enum Collective;
  static const NameTable all{
      {allgather,
       {"allgather", {{"linear"}, {"bruck"}, {"recursive-doubling"}, {"ring"}, {"neighbor"}, {"two-proc"}}, 0}},
      {allreduce,
       {"allreduce",
        {{"linear", "basic_linear"},
         {"nonoverlapping"},
         {"recursive-doubling"},
         {"ring"},
         {"segmented-ring"},
         {"rabenseifner"}},
        2}},
      {alltoall,
       {"alltoall",
        {{"linear"},
         {"pairwise"},
         {"bruck", "modified_bruck"},
         {"linear-sync", "linear_sync", Use::rules},
         {"two-proc"}},
        3}},
      {barrier,
       {"barrier",
        {{"linear"},
         {"double-ring"},
         {"recursive-doubling"},
         {"dissemination", "bruck"},
         {"two-proc", "two_proc", Use::rules},
         {"tree"}},
        6}},
      {broadcast,
       {"bcast",
        {{"linear", "basic_linear"},
         {"chain"},
         {"pipeline"},
         {"split-binary", "split_binary_tree"},
         {"binary", "binary_tree"},
         {"binomial"},
         {"knomial"},
         {"scatter-doubling", "scatter_allgather"},
         {"scatter-ring", "scatter_allgather_ring"}},
        7}},
      {gather, {"gather", {{"linear", "basic_linear"}, {"binomial"}, {"linear-sync"}}, 9}},
      {reduce,
       {"reduce",
        {{"linear"},
         {"chain"},
         {"pipeline"},
         {"binary"},
         {"binomial"},
         {"in-order", "in-order_binary"},
         {"rabenseifner"}},
        11}},
      {reduce_scatter,
       {"reduce_scatter_block",
        {{"linear", "basic_linear", Use::rules},
         {"recursive-doubling", "recursive_doubling", Use::rules},
         {"recursive-halving", "recursive_halving", Use::rules},
         {"butterfly", "butterfly", Use::rules}},
        13}},
      {scatter, {"scatter", {{"linear", "basic_linear"}, {"binomial"}, {"linear-nb"}}, 15}}};
  return all;
}

std::optional<size_t> place_in_rules(const NameTable& table, Collective collective, const std::string& algorithm) {
  if (!table.contains(collective)) return std::nullopt;
  const std::vector<Alias>& aliases = table.at(collective).algorithms;
  for (size_t place = 0; place < aliases.size(); ++place)
    if (algorithm == aliases[place].ours && aliases[place].is_for(Use::rules)) return place;
  return std::nullopt;
}

// 4.1 knows the pipeline's name, but crashes in it.
Release first_mpich_with(Collective collective, const std::string& algorithm) {
  if (algorithm == "pipeline") return {4, 2};
  return collective == Collective::allreduce && algorithm == "ring" ? Release{4, 1} : Release{4, 0};
}

bool mpich_has_on(int ranks, Collective collective, const std::string& algorithm) {
  const bool doubles =
      algorithm == "scatter-doubling" || (collective == Collective::allgather && algorithm == "recursive-doubling");
  return !doubles || is_power_of_two(ranks);
}

}  // namespace collsim::mpi

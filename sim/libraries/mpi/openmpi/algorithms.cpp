#include "libraries/mpi/algorithms.hpp"
#include "algorithms/patterns.hpp"
#include "algorithms/stage.hpp"
#include "algorithms/textbook.hpp"
#include "core/powers.hpp"
#include "libraries/library.hpp"
#include "libraries/mpi/openmpi/han.hpp"

namespace collsim::mpi {
namespace {

using namespace textbook;
using enum Collective;

void linear_allgather(Builder& b, const Problem& problem) {
  const Count whole = b.count() * b.size();
  run_stage(b, problem, {Collective::gather, b.ranks(), b.count(), inputs_of(b), outputs_of(b)}, "openmpi");
  run_stage(b, problem, {Collective::broadcast, b.ranks(), whole, outputs_of(b), outputs_of(b)}, "openmpi");
}

// The broadcast is of one element of a derived type, which no algorithm can cut.
void linear_allgatherv(Builder& b, const Problem& problem) {
  Call call = b.call();
  call.collective = gatherv;
  call.root = 0;
  Builder gathering = b.subgroup(b.ranks(), call, inputs_of(b), outputs_of(b));
  serve_from_root(gathering, Serving::in_turn);
  const Stage whole{broadcast, b.ranks(), call.output_count(0), outputs_of(b), outputs_of(b)};
  const Choice choice = openmpi_choice(problem.among(b.ranks(), {broadcast, b.size(), 1, call.size()}));
  run_stage(b, problem, whole, choice.algorithm);
}

void linear_reduce_scatter(Builder& b, const Problem& problem) {
  const Count whole = b.count() * b.size();
  const Vector sum = b.scratch(whole);
  run_stage(b, problem, {Collective::reduce, b.ranks(), whole, inputs_of(b), sum}, "openmpi");
  run_stage(b, problem, {Collective::scatter, b.ranks(), b.count(), sum, outputs_of(b)}, "openmpi");
}

// The block for the right is put aside, which makes room for the one from the right.
void replace_by_distance(Builder& b) {
  copy_own_blocks(b);
  const Vector aside = b.scratch(b.count());
  for (int distance = 1; 2 * distance <= b.size(); ++distance) {
    b.round("exchange");
    for (const Rank r : b.ranks()) b.copy(source_of(b, r, b.next(r, distance)), aside(r));
    if (2 * distance < b.size()) {
      b.round("exchange");
      for (const Rank r : b.ranks()) send_block(b, r, b.next(r, -distance));
    }
    b.round("exchange");
    for (const Rank r : b.ranks()) b.copy(aside(r), target_of(b, r, b.next(r, distance)));
  }
}

void swap_blocks(Builder& b) {
  b.round("exchange");
  if (b.size() == 2)
    for (const Rank r : b.ranks()) send_block(b, r, b.next(r));
  copy_own_blocks(b);
}

Algorithm two_proc_entry(Collective collective, std::vector<Condition> conditions = {}) {
  conditions.push_back({"at most 2 ranks", [](const Problem& problem) { return problem.call.ranks <= 2; }});
  return {.name = "two-proc",
          .collective = collective,
          .description = "One exchange between two ranks",
          .conditions = conditions,
          .cost = blocks_at_once(),
          .build = plain(swap_blocks)};
}

void add_own_algorithms(Registry& all) {
  all.insert(entry_of(all, allreduce, "rabenseifner"),
             with_size_forecast(
                 {.name = "nonoverlapping",
                  .collective = allreduce,
                  .description = "A reduce to rank 0, then a broadcast, each as Open MPI chooses",
                  .cost = {"that of the reduce plus that of the broadcast"},
                  .build = [](Builder& b, const Problem& problem) { reduce_and_broadcast(b, problem, "openmpi"); }}));
  for (const Algorithm& algorithm :
       {Algorithm{.name = "linear",
       .collective = allgather,
       .description = "A gather to rank 0, then a broadcast, each as Open MPI chooses",
       .cost = {"that of the gather plus that of the broadcast"},
       .build = linear_allgather},
        Algorithm{.name = "linear",
        .collective = reduce_scatter,
        .description = "A reduce to rank 0, then a scatter, each as Open MPI chooses",
        .cost = {"that of the reduce plus that of the scatter"},
        .build = linear_reduce_scatter},
        Algorithm{.name = "linear",
        .collective = allgatherv,
        .description = "A gatherv to rank 0, then a broadcast as Open MPI chooses",
        .cost = {"that of the gatherv plus that of the broadcast"},
        .build = linear_allgatherv},
        two_proc_entry(allgather), two_proc_entry(allgatherv), two_proc_entry(alltoall, {separate_buffers()})})
    all.push_back(with_size_forecast(algorithm));
}

// Has the algorithm built that way under Open MPI.
void vary(Algorithm& algorithm, const std::function<void(Builder&, const Problem&)>& own) {
  algorithm.build = [own, usual = algorithm.build](Builder& b, const Problem& problem) {
    (problem.library == Library::openmpi ? own : usual)(b, problem);
  };
}

void vary_schedules(Registry& all) {
  Algorithm& binomial = *entry_of(all, broadcast, "binomial");
  vary(binomial, [](Builder& b, const Problem& p) { send_down(b, top_bit_binomial_tree(b), p.settings); });
  binomial.cost.formula += "; under openmpi, log2(p) (alpha + (log2(p) + 1)/2 n beta)";
  vary(*entry_of(all, reduce, "binomial"),
       [](Builder& b, const Problem& p) { reduce_up(b, mirrored(knomial_tree(b, 2, Serving::together)), p.settings); });

  vary(*entry_of(all, alltoall, "bruck"), plain([](Builder& b) { bruck_alltoall(b, true); }));
  for (const Collective collective : {alltoall, alltoallv}) {
    for (const char* name : {"linear", "scattered"})
      vary(*entry_of(all, collective, name),
           [](Builder& b, const Problem& p) { alltoall_in_batches(b, p.settings, true); });
    vary(*entry_of(all, collective, "pairwise"), plain([](Builder& b) { pairwise_alltoall(b, false); }));
    Algorithm& replacing = *entry_of(all, collective, "pairwise-replace");
    vary(replacing, plain(replace_by_distance));
    replacing.cost.formula += "; under openmpi, (p-1) (alpha + n/p beta)";
  }
  for (const Collective collective : {gatherv, scatterv}) {
    Algorithm& in_turn = *entry_of(all, collective, "linear");
    vary(in_turn, plain([](Builder& b) { serve_from_root(b, Serving::in_turn); }));
    in_turn.cost.formula += "; under openmpi, " + blocks_in_turn().formula;
  }

  // Open MPI returns from a collective without elements before any algorithm runs.
  for (Algorithm& algorithm : all)
    if (algorithm.build && !algorithm.libraries.empty() && definition_of(algorithm.collective).has_size() &&
        algorithm.collective != sendrecv && algorithm.collective != Collective::send)
      vary(algorithm, [build = algorithm.build](Builder& b, const Problem& problem) {
        if (b.count() > 0 || b.call().uneven) build(b, problem);
      });
}

void vary_defaults_and_conditions(Registry& all) {
  for (const Collective collective : {reduce, allreduce}) {
    Algorithm& rabenseifner = *entry_of(all, collective, "rabenseifner");
    for (Parameter& parameter : rabenseifner.parameters)
      parameter.help += parameter.name == "split" ? "; halving under openmpi" : "; half under openmpi";
    rabenseifner.complete = [](Problem& problem) {
      if (problem.library == Library::openmpi) problem.settings.insert({{"split", "halving"}, {"fold", "half"}});
    };
  }
  Algorithm& in_ring = *entry_of(all, allgatherv, "ring");
  in_ring.parameters.front().help += ", the default under openmpi";
  in_ring.complete = [](Problem& problem) {
    if (problem.library == Library::openmpi) problem.settings.try_emplace("segment", 0);
  };
  const auto require = [&](Collective collective, const char* name, const std::string& text,
                           bool (*holds)(const Call&)) {
    entry_of(all, collective, name)->conditions.push_back({text + ", under openmpi", [holds](const Problem& problem) {
                                                             return problem.library != Library::openmpi ||
                                                                    holds(problem.call);
                                                           }});
  };
  for (const auto& [collective, name] :
       {std::pair(allreduce, "ring"), std::pair(broadcast, "scatter-doubling"), std::pair(broadcast, "scatter-ring")})
    require(collective, name, "at least as many elements as ranks",
            [](const Call& call) { return call.count >= call.ranks; });
  require(allgather, "recursive-doubling", "a rank count that is a power of two",
          [](const Call& call) { return is_power_of_two(call.ranks); });
  entry_of(all, barrier, "dissemination")->description += "; Open MPI calls it bruck";
}

}  // namespace

void add_openmpi_algorithms(Registry& all) {
  add_own_algorithms(all);
  add_offers(all, Library::openmpi,
             {{reduce, {"linear", "pipeline", "chain", "binary", "in-order", "binomial", "knomial", "rabenseifner"}},
              {allreduce, {"ring", "segmented-ring", "recursive-doubling", "linear", "nonoverlapping", "rabenseifner"}},
              {broadcast,
               {"linear", "pipeline", "chain", "binary", "binomial", "knomial", "split-binary", "scatter-doubling",
                "scatter-ring"}},
              {allgather, {"ring", "recursive-doubling", "bruck", "neighbor", "linear", "two-proc"}},
              {reduce_scatter, {"ring", "recursive-halving", "butterfly", "recursive-doubling", "linear"}},
              {alltoall, {"linear", "linear-sync", "pairwise", "bruck", "pairwise-replace", "two-proc"}},
              {gather, {"linear", "linear-sync", "binomial"}},
              {scatter, {"linear", "linear-nb", "binomial"}},
              {barrier, {"dissemination", "recursive-doubling", "linear", "tree", "double-ring"}},
              {sendrecv, {"direct"}},
              {Collective::send, {"direct"}},
              {scan, {"linear", "recursive-doubling"}},
              {exscan, {"linear", "recursive-doubling"}},
              {allgatherv, {"ring", "bruck", "neighbor", "linear", "two-proc"}},
              {gatherv, {"linear"}},
              {scatterv, {"linear"}},
              {alltoallv, {"linear", "pairwise", "pairwise-replace"}}},
             {.description = "Chooses as Open MPI does, fallbacks included; see software.openmpi.version",
              .select = openmpi_choice});
  vary_schedules(all);
  vary_defaults_and_conditions(all);
  add_han_algorithms(all);
}

}  // namespace collsim::mpi

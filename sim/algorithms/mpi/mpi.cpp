#include "algorithms/mpi/mpi.hpp"

#include "algorithms/mpi/forecast.hpp"
#include "schedule/room.hpp"

namespace collsim {
namespace mpi {
namespace {

std::vector<Algorithm> selectors() {
  using enum Collective;
  std::vector<Algorithm> all;
  for (const Collective collective : {reduce, allreduce, broadcast, allgather, reduce_scatter, alltoall, gather,
                                      scatter, barrier, sendrecv, scan, exscan}) {
    all.push_back({.name = "mpich",
                   .collective = collective,
                   .libraries = {Library::mpich},
                   .description = "Chooses as MPICH 4.0's default table does",
                   .select = mpich_choice});
    all.push_back({.name = "openmpi",
                   .collective = collective,
                   .libraries = {Library::openmpi},
                   .description = "Chooses as Open MPI 4.1's fixed rules do, fallbacks included",
                   .select = openmpi_choice});
  }
  return all;
}

// Open MPI returns from a collective without elements before any algorithm runs.
void skip_empty_calls(Algorithm& algorithm) {
  if (!algorithm.build || algorithm.collective == Collective::barrier || algorithm.collective == Collective::sendrecv)
    return;
  algorithm.build = [build = algorithm.build](Builder& b, const Problem& problem) {
    if (problem.library != Library::openmpi || b.count() > 0 || b.call().uneven) build(b, problem);
  };
}

void refuse_huge_schedules(Algorithm& algorithm) {
  constexpr int most_ranks_unasked = 2048;
  if (!algorithm.build) return;
  algorithm.build = [build = algorithm.build](Builder& b, const Problem& problem) {
    if (b.size() > most_ranks_unasked) require_room_for(forecast_operations(build, problem));
    build(b, problem);
  };
}

}  // namespace

std::vector<Algorithm> for_collective(Collective collective, std::vector<Algorithm> algorithms) {
  for (Algorithm& algorithm : algorithms) algorithm.collective = collective;
  return algorithms;
}

Condition element_per_rank_under_openmpi() {
  return {"at least as many elements as ranks, under openmpi", [](const Problem& problem) {
            return problem.library != Library::openmpi || problem.call.count >= problem.call.ranks;
          }};
}

TextbookCost blocks_at_once() {
  return {"alpha + (p-1)/p n beta", [](const CostTerms& t) { return t.alpha + others(t) * t.beta; }};
}

TextbookCost blocks_by_doubling() {
  return {"log2(p) alpha + (p-1)/p n beta", [](const CostTerms& t) { return log_p(t) * t.alpha + others(t) * t.beta; }};
}

TextbookCost blocks_in_turn() {
  return {"(p-1) alpha + (p-1)/p n beta", [](const CostTerms& t) { return (t.p - 1) * t.alpha + others(t) * t.beta; }};
}

}  // namespace mpi

std::vector<Algorithm> mpi_algorithms() {
  using namespace mpi;
  std::vector<Algorithm> all;
  for (const auto family : {reduce_algorithms, allreduce_algorithms, rabenseifner_algorithms, broadcast_algorithms,
                            allgather_algorithms, reduce_scatter_algorithms, alltoall_algorithms, gather_algorithms,
                            scatter_algorithms, barrier_algorithms, pair_algorithms, scan_algorithms, selectors})
    for (Algorithm& algorithm : family()) {
      skip_empty_calls(algorithm);
      refuse_huge_schedules(algorithm);
      all.push_back(std::move(algorithm));
    }
  return all;
}

}  // namespace collsim

#include <cmath>

#include "algorithms/mpi/fold.hpp"
#include "algorithms/mpi/mpi.hpp"

namespace collsim::mpi {
namespace {

// Every block circles the ring twice: once to be summed, once to be shared.
void ring(Builder& b) {
  const Blocks blocks = split_evenly(b.count(), b.size());
  b.work_on_copy_of_input();
  for (int step = 0; step < b.size() - 1; ++step) {
    b.round("reduce-scatter");
    if (step == 0) b.cut_into(blocks);
    for (const Rank r : b.ranks()) b.reduce(r, b.next(r), blocks.wrapped(r - step));
  }
  for (int step = 0; step < b.size() - 1; ++step) {
    b.round("allgather");
    if (step == 0) b.cut_into(blocks);
    for (const Rank r : b.ranks()) b.copy(r, b.next(r), blocks.wrapped(r + 1 - step));
  }
}

void recursive_doubling(Builder& b) {
  const Fold fold(b.size(), Fold::Survivor::odd);
  b.work_on_copy_of_input();
  fold.fold_whole(b);
  for (int distance = 1; distance < fold.survivors(); distance *= 2) {
    b.round("exchange");
    for (int v = 0; v < fold.survivors(); ++v) b.reduce(fold.rank_of(v), fold.rank_of(v ^ distance), {0, b.count()});
  }
  fold.unfold(b);
}

}  // namespace

std::vector<Algorithm> allreduce_algorithms() {
  return {
      {.name = "ring",
       .collective = Collective::allreduce,
       .libraries = both_libraries(),
       .description = "Each block circles the ring twice, to be summed and to be shared",
       .conditions = {{"at least as many elements as ranks, under openmpi",
                       [](const Problem& problem) {
                         return problem.library != Library::openmpi || problem.call.count >= problem.call.ranks;
                       }}},
       .cost = {"2 (p-1) alpha + (p-1)/p n (2 beta + gamma)",
                [](const CostTerms& t) { return (t.p - 1) * (2 * t.alpha + t.n / t.p * (2 * t.beta + t.gamma)); }},
       .build = plain(ring)},
      {.name = "recursive-doubling",
       .collective = Collective::allreduce,
       .libraries = both_libraries(),
       .description = "Partners at distances 1, 2, 4, ... exchange and add the whole vector",
       .cost = {"log2(p) (alpha + n beta + n gamma)",
                [](const CostTerms& t) { return std::log2(t.p) * (t.alpha + t.n * (t.beta + t.gamma)); }},
       .build = plain(recursive_doubling)},
  };
}

}  // namespace collsim::mpi

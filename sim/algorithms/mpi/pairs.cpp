#include "algorithms/mpi/mpi.hpp"
#include "algorithms/mpi/patterns.hpp"

// The algorithms in which each rank has one send and one receive.
namespace collsim::mpi {
namespace {

void shift(Builder& b) {
  if (b.size() == 1) return copy_own_blocks(b);
  b.round("exchange");
  for (const Rank r : b.ranks()) b.replace(b.input(r), b.output(b.next(r)));
}

void swap_blocks(Builder& b) {
  b.round("exchange");
  if (b.size() == 2)
    for (const Rank r : b.ranks()) send_block(b, r, b.next(r));
  copy_own_blocks(b);
}

Algorithm two_proc(Collective collective, std::vector<Condition> conditions = {}) {
  conditions.push_back({"at most 2 ranks", [](const Problem& problem) { return problem.call.ranks <= 2; }});
  return {.name = "two-proc",
          .collective = collective,
          .libraries = {Library::openmpi},
          .description = "One exchange between two ranks",
          .conditions = conditions,
          .cost = blocks_at_once(),
          .build = plain(swap_blocks)};
}

}  // namespace

std::vector<Algorithm> pair_algorithms() {
  return {two_proc(Collective::allgather),
          two_proc(Collective::alltoall, {separate_buffers()}),
          {.name = "direct",
           .collective = Collective::sendrecv,
           .libraries = both_libraries(),
           .description = "Each rank sends its buffer to the next, and receives that of the one before",
           .cost = {"alpha + n beta", [](const CostTerms& t) { return t.alpha + t.n * t.beta; }},
           .build = plain(shift)}};
}

}  // namespace collsim::mpi

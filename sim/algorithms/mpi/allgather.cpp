#include "algorithms/mpi/mpi.hpp"
#include "algorithms/mpi/patterns.hpp"
#include "algorithms/mpi/stage.hpp"

namespace collsim::mpi {
namespace {

void ring(Builder& b) {
  copy_own_blocks(b);
  share_round_ring(b, equal_blocks(b), 0);
}

void recursive_doubling(Builder& b) {
  copy_own_blocks(b);
  for (int distance = 1; distance < b.size(); distance *= 2)
    exchange_groups(b, "allgather", distance, [&](int from, int to, Range group) {
      b.copy(from, to, {group.begin * b.count(), group.end * b.count()});
    });
}

// Each rank collects the blocks in the order that starts with its own, and rotates them into place at the end.
void bruck(Builder& b) {
  const Blocks blocks = equal_blocks(b);
  const Vector held = b.scratch(b.count() * b.size());
  b.round("copy");
  for (const Rank r : b.ranks()) b.copy(b.input(r), held(r)[blocks[0]]);
  for (int distance = 1; distance < b.size(); distance *= 2) {
    const int sent = std::min(distance, b.size() - distance);
    b.round("allgather");
    for (const Rank r : b.ranks())
      b.copy(held(r)[blocks.run(0, sent)], held(b.next(r, -distance))[blocks.run(distance, distance + sent)]);
  }
  b.round("rotate");
  for (const Rank r : b.ranks()) copy_rotated(b, held(r), b.output(r), blocks.wrapped(-r).begin);
}

// After a first exchange within each pair of ranks, pairs of blocks travel both ways round the ring.
void neighbor(Builder& b) {
  const Blocks blocks = equal_blocks(b);
  copy_own_blocks(b);
  b.round("allgather");
  for (const Rank r : b.ranks()) b.copy(r, r ^ 1, blocks[r]);
  for (int step = 1; step < b.size() / 2; ++step) {
    b.round("allgather");
    for (const Rank r : b.ranks()) {
      const int direction = (r + step) % 2 == 0 ? 1 : -1;
      const int first = b.next(r, -direction * (step - 1)) & ~1;
      b.copy(r, b.next(r, direction), blocks.run(first, first + 2));
    }
  }
}

void linear(Builder& b, const Problem& problem) {
  const Count whole = b.count() * b.size();
  run_stage(b, problem, {Collective::gather, b.ranks(), b.count(), inputs_of(b), outputs_of(b)}, "openmpi");
  run_stage(b, problem, {Collective::broadcast, b.ranks(), whole, outputs_of(b), outputs_of(b)}, "openmpi");
}

}  // namespace

std::vector<Algorithm> allgather_algorithms() {
  return for_collective(
      Collective::allgather,
      {{.name = "ring",
        .libraries = both_libraries(),
        .description = "Each block circles the ring",
        .cost = blocks_in_turn(),
        .build = plain(ring)},
       {.name = "recursive-doubling",
        .libraries = both_libraries(),
        .description = "Partners at distances 1, 2, 4, ... exchange all that they hold",
        .conditions = {{"a rank count that is a power of two, under openmpi",
                        [](const Problem& problem) {
                          return problem.library != Library::openmpi || is_power_of_two(problem.call.ranks);
                        }}},
        .cost = blocks_by_doubling(),
        .build = plain(recursive_doubling)},
       {.name = "bruck",
        .libraries = both_libraries(),
        .description = "Each rank sends all that it holds 1, 2, 4, ... ranks back; for any rank count",
        .cost = blocks_by_doubling(),
        .build = plain(bruck)},
       {.name = "neighbor",
        .libraries = {Library::openmpi},
        .description = "Each rank exchanges two blocks with its left and its right neighbour in turn",
        .conditions = {{"an even rank count", [](const Problem& problem) { return problem.call.ranks % 2 == 0; }}},
        .cost = {"p/2 alpha + (p-1)/p n beta",
                 [](const CostTerms& t) { return t.p / 2 * t.alpha + others(t) * t.beta; }},
        .build = plain(neighbor)},
       {.name = "linear",
        .libraries = {Library::openmpi},
        .description = "A gather to rank 0, then a broadcast, each as Open MPI chooses",
        .cost = {"that of the gather plus that of the broadcast"},
        .build = linear}});
}

}  // namespace collsim::mpi

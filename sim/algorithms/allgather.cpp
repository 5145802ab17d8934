#include "algorithms/patterns.hpp"
#include "algorithms/textbook.hpp"

namespace collsim::textbook {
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

}  // namespace

std::vector<Algorithm> allgather_algorithms() {
  return for_collective(
      Collective::allgather,
      {{.name = "ring", .description = "Each block circles the ring", .cost = blocks_in_turn(), .build = plain(ring)},
       {.name = "recursive-doubling",
        .description = "Partners at distances 1, 2, 4, ... exchange all that they hold",
        .cost = blocks_by_doubling(),
        .build = plain(recursive_doubling)},
       {.name = "bruck",
        .description = "Each rank sends all that it holds 1, 2, 4, ... ranks back; for any rank count",
        .cost = blocks_by_doubling(),
        .build = plain(bruck)},
       {.name = "neighbor",
        .description = "Each rank exchanges two blocks with its left and its right neighbour in turn",
        .conditions = {{"an even rank count", [](const Problem& problem) { return problem.call.ranks % 2 == 0; }}},
        .cost = {"p/2 alpha + (p-1)/p n beta",
                 [](const CostTerms& t) { return t.p / 2 * t.alpha + others(t) * t.beta; }},
        .build = plain(neighbor)}});
}

}  // namespace collsim::textbook

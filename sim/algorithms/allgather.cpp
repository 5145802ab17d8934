#include "algorithms/patterns.hpp"
#include "algorithms/textbook.hpp"
#include "schedule/limits.hpp"

namespace collsim::textbook {
namespace {

Blocks output_blocks(const Builder& b) { return b.call().uneven ? *b.call().uneven->by_rank : equal_blocks(b); }

// The elements of `count` blocks from `first` on, wrapping round.
Count length_of(const Blocks& blocks, int first, int count) {
  const int end = first + count;
  return blocks.run(first, std::min(end, blocks.size())).size() +
         blocks.run(0, std::max(0, end - blocks.size())).size();
}

void ring(Builder& b) {
  copy_own_blocks(b);
  share_round_ring(b, output_blocks(b), 0);
}

// A rank sends one segment a step, of its own block and then of those before it. An empty block takes a step without a
// message.
void pipelined_ring(Builder& b, const Problem& problem) {
  const Bytes segment(problem.settings.number("segment"));
  if (segment == Bytes()) return ring(b);
  const Blocks blocks = output_blocks(b);
  Count shortest = blocks[0].size();
  for (const Rank r : b.ranks()) shortest = std::min(shortest, blocks[r].size());
  const Count length = std::max({shortest, segment / b.call().element, Count{1}});
  const Count segments = length_of(blocks, 0, b.size()) / length;
  require_operations_fit(static_cast<double>(segments) * (b.size() - 1));

  struct Progress {
    int blocks = 0;
    Count elements = 0;  ///< of the next block
  };
  std::vector<Progress> sent(b.size());
  copy_own_blocks(b);
  for (int senders = b.size() > 1 ? b.size() : 0; senders > 0;) {
    b.round("allgather");
    if (senders == b.size() && sent[0].blocks == 0) b.cut_into(blocks);
    for (const Rank r : b.ranks()) {
      Progress& own = sent[r];
      if (own.blocks == b.size() - 1) continue;
      const Range block = blocks.wrapped(r - own.blocks);
      const Range part = intersection(Range{0, length}.shifted(block.begin + own.elements), block);
      if (!part.empty()) b.copy(r, b.next(r), part);
      own = part.end < block.end ? Progress{own.blocks, own.elements + length} : Progress{own.blocks + 1};
      if (own.blocks == b.size() - 1) --senders;
    }
  }
}

void recursive_doubling(Builder& b) {
  const Blocks blocks = output_blocks(b);
  copy_own_blocks(b);
  for (int distance = 1; distance < b.size(); distance *= 2) {
    exchange_groups(b, "allgather", distance, [&](int from, int to, Range group) {
      b.copy(from, to, blocks.run(static_cast<int>(group.begin), static_cast<int>(group.end)));
    });
    b.cut_into(blocks);
  }
}

// Each rank collects the blocks in the order that starts with its own, and rotates them into place at the end.
void bruck(Builder& b) {
  const Blocks blocks = output_blocks(b);
  const Vector held = b.scratch(length_of(blocks, 0, b.size()));
  const auto held_run = [&](Rank r, int first, int end) {
    return held(r)[{length_of(blocks, r, first), length_of(blocks, r, end)}];
  };
  b.round("copy");
  for (const Rank r : b.ranks()) b.copy(b.input(r), held_run(r, 0, 1));
  for (int distance = 1; distance < b.size(); distance *= 2) {
    const int sent = std::min(distance, b.size() - distance);
    b.round("allgather");
    b.cut_into(blocks);
    for (const Rank r : b.ranks())
      b.copy(held_run(r, 0, sent), held_run(b.next(r, -distance), distance, distance + sent));
  }
  b.round("rotate");
  for (const Rank r : b.ranks()) copy_rotated(b, held(r), b.output(r), length_of(blocks, r, b.next(0, -r)));
}

// After a first exchange within each pair of ranks, pairs of blocks travel both ways round the ring.
void neighbor(Builder& b) {
  const Blocks blocks = output_blocks(b);
  copy_own_blocks(b);
  b.round("allgather");
  b.cut_into(blocks);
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

std::vector<Algorithm> allgatherv_algorithms() {
  std::vector<Algorithm> all = for_collective(Collective::allgatherv, allgather_algorithms());
  Algorithm& in_ring = all.front();
  in_ring.parameters = {Parameter::size(
      "segment", 32_KiB, "the most bytes of a message, unless every block is longer; 0 sends whole blocks")};
  in_ring.build = pipelined_ring;
  return all;
}

}  // namespace collsim::textbook

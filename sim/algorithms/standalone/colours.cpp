#include "algorithms/standalone/colours.hpp"

#include <algorithm>
#include <utility>

#include "algorithms/carrier.hpp"
#include "algorithms/patterns.hpp"

namespace collsim::standalone {
namespace {

// At first a rank's own data is in `own`, and afterwards in the work vector.
void sum_colour(Builder& b, const Colour& colour, const Blocks& blocks, const Vector& own) {
  for (int step = 0; step < colour.steps; ++step) {
    b.round("reduce-scatter");
    b.cut_into(blocks);
    for (const Rank r : b.ranks()) {
      const auto [to, first, end] = colour.message(step, r);
      const Range run = blocks.run(first, end);
      b.reduce((step == 0 ? own(r) : b.work(r))[run], (step < colour.first_steps ? own(to) : b.work(to))[run],
               b.work(to)[run]);
    }
  }
}

void share_colour(Builder& b, const Colour& colour, const Blocks& blocks) {
  for (int step = colour.steps - 1; step >= 0; --step) {
    b.round("allgather");
    b.cut_into(blocks);
    for (const Rank r : b.ranks()) {
      const auto [from, first, end] = colour.message(step, r);
      b.copy(from, r, blocks.run(first, end));
    }
  }
}

// No rank owns a block, so any order of them will do.
void allreduce_colour(Builder& b, const Colour& colour, Range part) {
  const Blocks blocks = split_evenly(part.size(), b.size());
  b.work_in([&b, part](Rank r) { return b.output(r)[part]; });
  sum_colour(b, colour, blocks, [&](Rank r) { return b.input(r)[part]; });
  share_colour(b, colour, blocks);
}

// Moves that part of every block to its position in the work vector, or from there to the output.
void reorder(Builder& b, const Colour& colour, Range part, bool to_output) {
  std::vector<Piece> pieces;
  for (const Rank r : b.ranks()) {
    pieces.push_back({r * b.count() + part.begin, colour.position[r] * part.size(), part.size()});
    if (to_output) std::swap(pieces.back().source, pieces.back().target);
  }
  b.round("reorder");
  const Packing packing = b.pack(pieces);
  for (const Rank r : b.ranks())
    b.copy(to_output ? b.work(r) : b.input(r), to_output ? b.output(r) : b.work(r), packing);
}

void reduce_scatter_colour(Builder& b, const Colour& colour, Range part) {
  const Blocks blocks = split_evenly(part.size() * b.size(), b.size());
  const Vector work = b.scratch(part.size() * b.size());
  b.work_in(work);
  reorder(b, colour, part, false);
  sum_colour(b, colour, blocks, work);
  b.round("copy");
  for (const Rank r : b.ranks()) b.copy(work(r)[blocks[colour.position[r]]], b.output(r)[part]);
}

void allgather_colour(Builder& b, const Colour& colour, Range part) {
  const Blocks blocks = split_evenly(part.size() * b.size(), b.size());
  b.work_in(b.scratch(part.size() * b.size()));
  b.round("copy");
  for (const Rank r : b.ranks()) b.copy(b.input(r)[part], b.work(r)[blocks[colour.position[r]]]);
  share_colour(b, colour, blocks);
  reorder(b, colour, part, true);
}

}  // namespace

void run_colours(Builder& b, const Problem& problem, const std::vector<Colour>& colours) {
  if (b.size() == 1) return textbook::copy_own_blocks(b);
  const Collective collective = b.call().collective;
  const auto run = collective == Collective::allreduce   ? allreduce_colour
                   : collective == Collective::allgather ? allgather_colour
                                                         : reduce_scatter_colour;
  const Blocks parts = split_evenly(b.count(), static_cast<int>(std::clamp<Count>(b.count(), 1, std::ssize(colours))));
  carry_side_by_side(b, problem, parts.size(), [&](Builder& own, int part) { run(own, colours[part], parts[part]); });
}

}  // namespace collsim::standalone

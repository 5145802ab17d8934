#include "algorithms/standalone/colours.hpp"

#include <algorithm>
#include <utility>

#include "algorithms/carrier.hpp"
#include "algorithms/patterns.hpp"

namespace collsim::standalone {
namespace {

// Colours that have as many steps each, and share their rounds.
class ColourWriter {
 public:
  explicit ColourWriter(Builder& b) : b_(b) {}

  // In an allreduce no rank owns a block, so they can stay where they are. Otherwise they are reordered into scratch.
  void add(const Colour& colour, Range range) {
    const Count length = range.size() * (is_allreduce_ ? 1 : b_.size());
    const Vector in_output = [this, range](Rank r) { return b_.output(r)[range]; };
    parts_.push_back({colour, range, split_evenly(length, b_.size()), is_allreduce_ ? in_output : b_.scratch(length)});
  }

  void write() {
    if (is_allreduce_) {
      sum();
      share();
    } else if (b_.call().collective == Collective::reduce_scatter) {
      reorder(false);
      sum();
      each_in_round("copy", [&](const Part& part, Rank r) { b_.copy(part.own_block(r), b_.output(r)[part.range]); });
    } else {
      each_in_round("copy", [&](const Part& part, Rank r) { b_.copy(b_.input(r)[part.range], part.own_block(r)); });
      share();
      reorder(true);
    }
  }

 private:
  struct Part {
    const Colour& colour;
    Range range;  ///< of the vector in an allreduce, and else of each block
    Blocks blocks;
    Vector work;

    Span own_block(Rank r) const { return work(r)[blocks[colour.position[r]]]; }
  };

  template <class Write>
  void each_in_round(std::string_view phase, Write write_one) {
    b_.round(phase);
    for (const Part& part : parts_) {
      b_.cut_into(part.blocks);
      for (const Rank r : b_.ranks()) write_one(part, r);
    }
  }

  void sum() {
    for (int step = 0; step < parts_[0].colour.steps; ++step)
      each_in_round("reduce-scatter", [&](const Part& part, Rank r) {
        const auto data_of = [&](Rank rank, bool is_untouched) {
          return is_allreduce_ && is_untouched ? b_.input(rank)[part.range] : part.work(rank);
        };
        const auto [to, first, end] = part.colour.message(step, r);
        const Range run = part.blocks.run(first, end);
        b_.reduce(data_of(r, step == 0)[run], data_of(to, step < part.colour.first_steps)[run], part.work(to)[run]);
      });
  }

  void share() {
    for (int step = parts_[0].colour.steps - 1; step >= 0; --step)
      each_in_round("allgather", [&](const Part& part, Rank r) {
        const auto [from, first, end] = part.colour.message(step, r);
        const Range run = part.blocks.run(first, end);
        b_.copy(part.work(from)[run], part.work(r)[run]);
      });
  }

  // Moves each colour's part of every block to its position, or from there to the output.
  void reorder(bool to_output) {
    b_.round("reorder");
    for (const Part& part : parts_) {
      std::vector<Piece> pieces;
      for (const Rank r : b_.ranks()) {
        pieces.push_back(
            {r * b_.count() + part.range.begin, part.blocks[part.colour.position[r]].begin, part.range.size()});
        if (to_output) std::swap(pieces.back().source, pieces.back().target);
      }
      const Packing packing = b_.pack(pieces);
      for (const Rank r : b_.ranks())
        b_.copy(to_output ? part.work(r) : b_.input(r), to_output ? b_.output(r) : part.work(r), packing);
    }
  }

  Builder& b_;
  const bool is_allreduce_ = b_.call().collective == Collective::allreduce;
  std::vector<Part> parts_;
};

}  // namespace

void run_colours(Builder& b, const Problem& problem, const std::vector<Colour>& colours, Rounds rounds) {
  if (b.size() == 1) return textbook::copy_own_blocks(b);
  const Blocks parts = split_evenly(b.count(), static_cast<int>(std::clamp<Count>(b.count(), 1, std::ssize(colours))));
  const int groups = rounds == Rounds::shared && !carrier_for(problem).has_thread_blocks ? 1 : parts.size();
  carry_side_by_side(b, problem, groups, [&](Builder& own, int group) {
    ColourWriter writer(own);
    for (int part = group; part < parts.size(); part += groups) writer.add(colours[part], parts[part]);
    writer.write();
  });
}

}  // namespace collsim::standalone

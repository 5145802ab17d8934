#include "algorithms/hierarchical/forms.hpp"

#include <span>

#include "algorithms/hierarchical/recipe.hpp"
#include "algorithms/patterns.hpp"

namespace collsim::hierarchy {
namespace {

using enum Collective;
using textbook::inputs_of;
using textbook::outputs_of;
using Levels = std::span<const Level>;

int width_of(const Level& level) { return static_cast<int>(level.groups.front().size()); }

Levels inner(Levels levels) { return levels.first(levels.size() - 1); }

Vector from_element(const Vector& vector, Count first) {
  return [vector, first](Rank rank) { return vector(rank)[{first, first}]; };
}

// Writes one collective as stages.
class Composer {
 public:
  Composer(Builder& b, const Problem& problem, std::span<const int> slots = {})
      : b_(b), problem_(problem), slots_(slots) {}

  // The elements that do not divide into shards follow as one small allreduce at each level.
  void allreduce_by_shards(Levels levels) {
    const Vector output = outputs_of(b_);
    const int shards = b_.size() / width_of(levels.back());
    const Count bulk = b_.count() - b_.count() % shards;
    if (bulk > 0) {
      const Vector summed = sum_into_shards(inner(levels), inputs_of(b_), output, bulk);
      run(levels.back(), allreduce, bulk / shards, summed, shard_of(output, bulk, shards));
      share_shards(inner(levels), output, bulk, shards);
    }
    if (bulk == b_.count()) return;
    Vector rest = from_element(inputs_of(b_), bulk);
    for (const Level& level : levels) {
      run(level, allreduce, b_.count() - bulk, rest, from_element(output, bulk));
      rest = from_element(output, bulk);
    }
  }

  void reduce_scatter_by_shards(Levels levels) {
    const Count total = b_.count() * b_.size();
    const Vector work = b_.scratch(total);
    const bool reorders = !std::ranges::is_sorted(slots_);
    if (reorders) reorder(inputs_of(b_), work, true);
    const Vector summed = sum_into_shards(inner(levels), reorders ? work : inputs_of(b_), work, total);
    run(levels.back(), reduce_scatter, b_.count(), summed, outputs_of(b_));
  }

  void allgather_by_shards(Levels levels) {
    const Count total = b_.count() * b_.size();
    const bool reorders = !std::ranges::is_sorted(slots_);
    const Vector work = reorders ? b_.scratch(total) : outputs_of(b_);
    const int shards = b_.size() / width_of(levels.back());
    run(levels.back(), allgather, b_.count(), inputs_of(b_), shard_of(work, total, shards));
    share_shards(inner(levels), work, total, shards);
    if (reorders) reorder(work, outputs_of(b_), false);
  }

  /// Returns where the last level's leaders have their sums.
  Vector reduce_to_leaders(Levels levels, const Vector& sums) {
    Vector source = inputs_of(b_);
    for (const Level& level : levels) {
      run(level, reduce, b_.count(), source, sums);
      source = sums;
    }
    return source;
  }

  void broadcast_from_leaders(Levels levels, Vector source) {
    for (; !levels.empty(); levels = inner(levels)) {
      run(levels.back(), broadcast, b_.count(), source, outputs_of(b_));
      source = outputs_of(b_);
    }
  }

  void allreduce_by_leaders(Levels levels) {
    run(levels.back(), allreduce, b_.count(), reduce_to_leaders(inner(levels), outputs_of(b_)), outputs_of(b_));
    broadcast_from_leaders(inner(levels), outputs_of(b_));
  }

 private:
  // A rank alone in its group has no use for an algorithm, which might well refuse it.
  void run(const Level& level, Collective collective, Count count, const Vector& input, const Vector& output) {
    for (const std::vector<Rank>& group : level.groups) {
      if (group.size() > 1) {
        follow_recipe(b_, problem_, {collective, group, count, input, output}, level.name, level.recipe);
        continue;
      }
      b_.fix_phase(level.name + " " + name_of(collective));
      b_.round("copy");
      b_.copy(input(group[0])[{0, count}], output(group[0])[{0, count}]);
    }
  }

  // Each rank's own, when the first `total` elements are cut into `shards`.
  Vector shard_of(const Vector& vector, Count total, int shards) const {
    return [this, vector, length = total / shards, sharers = b_.size() / shards](Rank rank) {
      return vector(rank)[Range{0, length}.shifted(slots_[rank] / sharers * length)];
    };
  }

  /// Returns where each rank has the sum of its shard.
  Vector sum_into_shards(Levels levels, Vector source, const Vector& work, Count total) {
    int shards = 1;
    for (const Level& level : levels) {
      shards *= width_of(level);
      run(level, reduce_scatter, total / shards, source, shard_of(work, total, shards));
      source = shard_of(work, total, shards);
    }
    return source;
  }

  void share_shards(Levels levels, const Vector& work, Count total, int shards) {
    for (; !levels.empty(); levels = inner(levels)) {
      const int fewer = shards / width_of(levels.back());
      run(levels.back(), allgather, total / shards, shard_of(work, total, shards), shard_of(work, total, fewer));
      shards = fewer;
    }
  }

  // Every shard is contiguous only if the blocks are in the order of the slots, not of the ranks.
  void reorder(const Vector& source, const Vector& target, bool into_slots) {
    std::vector<Piece> pieces;
    for (const Rank r : b_.ranks()) {
      pieces.push_back({r * b_.count(), slots_[r] * b_.count(), b_.count()});
      if (!into_slots) std::swap(pieces.back().source, pieces.back().target);
    }
    b_.fix_phase("reorder");
    b_.round("reorder");
    const Packing packing = b_.pack(pieces);
    for (const Rank r : b_.ranks()) b_.copy(source(r), target(r), packing);
  }

  Builder& b_;
  const Problem& problem_;
  std::span<const int> slots_;
};

}  // namespace

void by_shards(Builder& b, const Problem& problem, const Grid& grid) {
  if (grid.levels.empty()) return textbook::copy_own_blocks(b);
  Composer composer(b, problem, grid.slots);
  switch (b.call().collective) {
    case allgather: return composer.allgather_by_shards(grid.levels);
    case reduce_scatter: return composer.reduce_scatter_by_shards(grid.levels);
    default: return composer.allreduce_by_shards(grid.levels);
  }
}

void by_leaders(Builder& b, const Problem& problem, const std::vector<Level>& levels) {
  if (levels.empty()) return textbook::copy_own_blocks(b);
  Composer composer(b, problem);
  switch (b.call().collective) {
    case allreduce: return composer.allreduce_by_leaders(levels);
    case broadcast: return composer.broadcast_from_leaders(levels, inputs_of(b));
    default: composer.reduce_to_leaders(levels, textbook::partial_sums(b));
  }
}

}  // namespace collsim::hierarchy

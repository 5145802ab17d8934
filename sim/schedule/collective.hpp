#pragma once

#include <array>
#include <cstdint>

#include "core/keys.hpp"
#include "core/range.hpp"

namespace collsim {

using Rank = int32_t;

/// Each has its definition in `collectives`, in this order.
enum class Collective {
  reduce,
  allreduce,
  broadcast,
  allgather,
  reduce_scatter,
  alltoall,
  gather,
  scatter,
  barrier,
  sendrecv,
  scan,
  exscan,
  allgatherv,
  gatherv,
  scatterv,
  alltoallv,
  send,
  summa,   ///< a distributed matrix product, which Call::product describes
  custom,  ///< operations without a stated purpose, so that only their order can be checked
};

/// A rank of a call.
struct Member {
  Rank rank = 0;
  int ranks = 1;
  Rank root = 0;
};

/// Which ranks have an input or an output, and how many blocks of `count` elements it holds.
struct BufferShape {
  enum class Owners { all, root, after_root, all_but_first, none };
  Owners owners = Owners::all;
  bool has_block_per_rank = false;

  constexpr bool is_on(Member member) const {
    return owners == Owners::all || (owners == Owners::root && member.rank == member.root) ||
           (owners == Owners::after_root && member.rank == wrap(member.root + 1, member.ranks)) ||
           (owners == Owners::all_but_first && member.rank > 0);
  }
};

/// All that makes a collective what it is. Sizes, the proof and the lower bound follow from this.
struct CollectiveDefinition {
  const char* name;
  const char* alias = "";  ///< another name in common use
  BufferShape input;
  BufferShape output;
  /// The postcondition: a rank's output is made of what these ranks have for it. Null if the buffers do not tell.
  Range (*sources)(Member) = nullptr;
  bool sums = false;          ///< those are added up, and else laid side by side
  int bus_passes = 0;         ///< of (p-1)/p of the size, in the bus bandwidth; 0 for a factor of 1
  bool takes_counts = false;  ///< its blocks may differ in length

  /// Whether a call is described by a size.
  constexpr bool has_size() const { return sources != nullptr; }
  /// Whether each rank has a block of its own for each other, as in an alltoall.
  constexpr bool has_block_per_pair() const { return input.has_block_per_rank && output.has_block_per_rank; }
  constexpr bool has_root() const {
    return input.owners == BufferShape::Owners::root || output.owners == BufferShape::Owners::root;
  }
};

inline constexpr std::array collectives = [] {
  using enum BufferShape::Owners;
  constexpr bool per_rank = true;
  constexpr auto every_rank = [](Member m) { return Range{0, m.ranks}; };
  constexpr auto the_root = [](Member m) { return Range{m.root, m.root + 1}; };
  constexpr auto with_counts = [](const char* name, BufferShape input, BufferShape output, Range (*sources)(Member)) {
    return CollectiveDefinition{name, "", input, output, sources, false, 1, true};
  };
  return std::to_array<CollectiveDefinition>({
      {.name = "reduce", .output = {root}, .sources = every_rank, .sums = true},
      {.name = "allreduce", .sources = every_rank, .sums = true, .bus_passes = 2},
      {.name = "broadcast", .alias = "bcast", .input = {root}, .sources = the_root},
      {.name = "allgather", .output = {all, per_rank}, .sources = every_rank, .bus_passes = 1},
      {.name = "reduce-scatter",
       .alias = "reduce_scatter_block",
       .input = {all, per_rank},
       .sources = every_rank,
       .sums = true,
       .bus_passes = 1},
      {.name = "alltoall", .input = {all, per_rank}, .output = {all, per_rank}, .sources = every_rank, .bus_passes = 1},
      {.name = "gather", .output = {root, per_rank}, .sources = every_rank, .bus_passes = 1},
      {.name = "scatter", .input = {root, per_rank}, .sources = the_root, .bus_passes = 1},
      {.name = "barrier", .input = {none}, .output = {none}},
      {.name = "sendrecv",
       .sources =
           [](Member m) {
             return Range{0, 1}.shifted(wrap(m.rank - 1, m.ranks));
           }},
      {.name = "scan",
       .sources =
           [](Member m) {
             return Range{0, m.rank + 1};
           },
       .sums = true},
      {.name = "exscan",
       .output = {all_but_first},
       .sources =
           [](Member m) {
             return Range{0, m.rank};
           },
       .sums = true},
      with_counts("allgatherv", {all}, {all, per_rank}, every_rank),
      with_counts("gatherv", {all}, {root, per_rank}, every_rank),
      with_counts("scatterv", {root, per_rank}, {all}, the_root),
      with_counts("alltoallv", {all, per_rank}, {all, per_rank}, every_rank),
      {.name = "send", .input = {root}, .output = {after_root}, .sources = the_root},
      // A product's result stays where it is computed, so no operation moves it.
      {.name = "summa", .output = {none}},
      {.name = "custom"},
  });
}();
static_assert(collectives.size() == static_cast<size_t>(Collective::custom) + 1);

constexpr const CollectiveDefinition& definition_of(Collective collective) {
  return collectives[static_cast<size_t>(collective)];
}

constexpr auto names_of(Collective /*tag*/) {
  std::array<const char*, collectives.size()> names{};
  for (size_t i = 0; i < names.size(); ++i) names[i] = collectives[i].name;
  return names;
}

namespace as {
/// Also takes the libraries' spellings.
Type<Collective> collective();
}  // namespace as

/// How many blocks of `count` elements the larger buffer holds: one, or one for each rank.
int blocks_in_size(Collective collective, int ranks);

/// Bus bandwidth over algorithm bandwidth (docs/results.md).
double bus_factor(Collective collective, int ranks);

}  // namespace collsim

#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/keys.hpp"
#include "core/range.hpp"
#include "core/units.hpp"
#include "schedule/collective.hpp"

namespace collsim {

constexpr int max_ranks = 1 << 22;

/// Whose software makes a call. Only libraries/library.hpp and the folders above it know the values.
enum class Library : int;
std::span<const char* const> names_of(Library tag);

enum class Buffer : uint8_t { input, output, scratch };
constexpr auto names_of(Buffer /*tag*/) { return std::array{"input", "output", "scratch"}; }

/// Where a buffer starts within a rank's one allocation, in elements.
struct Offset {
  Count first = 0;
  Count per_rank = 0;
  std::vector<Count> listed;  ///< by rank; replaces the other two

  Count of(Rank rank) const { return listed.empty() ? first + per_rank * rank : listed[rank]; }
};

/// How the input and the output lie in memory.
struct Layout {
  enum class Mode { out_of_place, in_place, offsets };
  Mode mode = Mode::out_of_place;
  Offset send;
  Offset receive;
};

/// Blocks whose lengths differ: in an alltoall by pair, and else by rank.
struct UnevenBlocks {
  std::vector<Blocks> sent;       ///< [from][to], in the input
  std::vector<Blocks> received;   ///< [to][from], in the output
  std::optional<Blocks> by_rank;  ///< in the buffer that holds every rank's; replaces the other two
};

struct Product;

/// One call of a collective. Where a buffer has a block for each rank, `count` is the length of one block.
struct Call {
  Collective collective = Collective::allreduce;
  int ranks = 1;
  Count count = 0;  ///< the library call's count argument
  Bytes element = 4_B;
  Rank root = 0;
  Layout layout;
  std::shared_ptr<const UnevenBlocks> uneven;  ///< null if every block has `count` elements; else that is the mean
  std::shared_ptr<const Product> product;      ///< summa only
  bool has_integers = false;                   ///< and else floating-point numbers, which some switches alone can add

  const CollectiveDefinition& definition() const { return definition_of(collective); }
  Member member(Rank rank) const { return {rank, ranks, root}; }

  /// Whether it is one of the calls to which MPI passes a count for each rank.
  bool takes_counts() const { return uneven || definition().takes_counts; }

  /// The length of a rank's buffer; 0 where it has none.
  Count input_count(Rank rank) const;
  Count output_count(Rank rank) const;
  /// The larger of a rank's two buffers.
  Bytes size() const;

  /// Where the data that `from` has for `to` lies in the input of `from`, and where it belongs in the output of `to`.
  Range sent_block(Rank from, Rank to) const;
  Range received_block(Rank from, Rank to) const;

  /// Where a buffer starts in the rank's memory, in elements. Buffers that overlap share addresses.
  Count address(Rank rank, Buffer buffer) const;
  /// The output's address minus the input's that makes this rank's call an in-place one.
  Count in_place_shift(Rank rank) const;
  bool overlaps(Rank rank) const;
  /// Whether any rank's buffers overlap.
  bool in_place() const;
};

}  // namespace collsim

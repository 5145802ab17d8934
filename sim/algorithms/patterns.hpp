#pragma once

#include <optional>

#include "schedule/builder.hpp"

// The steps that the algorithms of several collectives have in common.
namespace collsim::textbook {

/// What `from` has for `to`: where it lies in the input, and where it belongs in the output.
Span source_of(const Builder& b, Rank from, Rank to);
Span target_of(const Builder& b, Rank from, Rank to);
/// Sends it straight from the one to the other.
void send_block(Builder& b, Rank from, Rank to);

/// A round in which each rank, or the root alone, moves its block for itself.
void copy_own_blocks(Builder& b);
void copy_root_block(Builder& b);

/// Copies a span to another on its rank, starting at element `first` and wrapping round.
void copy_rotated(Builder& b, const Span& source, const Span& target, Count first);

/// `count` elements for each rank.
Blocks equal_blocks(const Builder& b);

/// In p-1 steps each rank passes on what it last received, adding its own or not. Rank r starts with block r + shift.
void sum_round_ring(Builder& b, const Blocks& blocks, int shift);
void share_round_ring(Builder& b, const Blocks& blocks, int shift);
/// The same sum over one part of each block.
void sum_round_ring(Builder& b, const std::function<Range(int block)>& part_of, int shift);

/// One step of recursive doubling for any rank count, without a fold. `send(from, to, group)` carries the data of an
/// aligned group of `distance` ranks to the group beside it. Those whose partner does not exist get it by relay.
void exchange_groups(Builder& b, std::string_view phase, int distance,
                     const std::function<void(int from, int to, Range group)>& send);

/// Limits the requests that each rank has outstanding.
class RequestWindow {
 public:
  /// A width of 0 sets no limit.
  RequestWindow(int ranks, int width) : width_(width), recent_(static_cast<size_t>(ranks) * width), posted_(ranks) {}

  /// Posts a request, and returns the one that must be complete first.
  std::optional<OpId> post(Rank rank, OpId request);

 private:
  size_t width_;
  std::vector<OpId> recent_;
  std::vector<size_t> posted_;
};

}  // namespace collsim::textbook

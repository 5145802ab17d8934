#include "schedule/call.hpp"

namespace collsim {
namespace {

// Far enough apart that no buffer reaches the next.
constexpr Count separate_output_address = Count{1} << 60;
constexpr Count scratch_address = Count{1} << 61;

Range block_of(Rank rank, Count count) { return {rank * count, (rank + 1) * count}; }

// The block belongs to the rank that has only one.
Range uneven_block(const Call& call, const Blocks& blocks, BufferShape buffer, Rank from, Rank to) {
  const Range block = blocks[call.definition().input.has_block_per_rank ? to : from];
  return buffer.has_block_per_rank ? block : Range{0, block.size()};
}

}  // namespace

Count Call::input_count(Rank rank) const {
  return definition().input.is_on(member(rank)) ? sent_block(rank, ranks - 1).end : 0;
}

Count Call::output_count(Rank rank) const {
  return definition().output.is_on(member(rank)) ? received_block(ranks - 1, rank).end : 0;
}

Bytes Call::size() const {
  Count largest = std::max(input_count(root), output_count(root));
  if (uneven)
    for (Rank rank = 0; rank < ranks; ++rank) largest = std::max({largest, input_count(rank), output_count(rank)});
  return element * largest;
}

Range Call::sent_block(Rank from, Rank to) const {
  if (!uneven) return block_of(definition().input.has_block_per_rank ? to : 0, count);
  return uneven->by_rank ? uneven_block(*this, *uneven->by_rank, definition().input, from, to) : uneven->sent[from][to];
}

Range Call::received_block(Rank from, Rank to) const {
  if (!uneven) return block_of(definition().output.has_block_per_rank ? from : 0, count);
  return uneven->by_rank ? uneven_block(*this, *uneven->by_rank, definition().output, from, to)
                         : uneven->received[to][from];
}

Count Call::in_place_shift(Rank rank) const { return sent_block(rank, rank).begin - received_block(rank, rank).begin; }

Count Call::address(Rank rank, Buffer buffer) const {
  if (buffer == Buffer::scratch) return scratch_address;
  const bool is_input = buffer == Buffer::input;
  switch (layout.mode) {
    case Layout::Mode::in_place: return std::max<Count>(0, is_input ? -in_place_shift(rank) : in_place_shift(rank));
    case Layout::Mode::offsets: return (is_input ? layout.send : layout.receive).of(rank);
    default: return is_input ? 0 : separate_output_address;
  }
}

bool Call::overlaps(Rank rank) const {
  const Range input = Range{0, input_count(rank)}.shifted(address(rank, Buffer::input));
  const Range output = Range{0, output_count(rank)}.shifted(address(rank, Buffer::output));
  return !intersection(input, output).empty();
}

bool Call::in_place() const {
  if (layout.mode != Layout::Mode::offsets) return layout.mode == Layout::Mode::in_place;
  for (Rank rank = 0; rank < ranks; ++rank)
    if (overlaps(rank)) return true;
  return false;
}

}  // namespace collsim

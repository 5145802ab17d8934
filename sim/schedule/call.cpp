#include "schedule/call.hpp"

namespace collsim {
namespace {

using enum Collective;

// Far enough apart that no buffer reaches the next.
constexpr Count separate_output_address = Count{1} << 60;
constexpr Count scratch_address = Count{1} << 61;

bool input_has_block_per_rank(Collective c) { return c == reduce_scatter || c == alltoall || c == scatter; }
bool output_has_block_per_rank(Collective c) { return c == allgather || c == alltoall || c == gather; }
bool has_block_per_rank(Collective c) { return input_has_block_per_rank(c) || output_has_block_per_rank(c); }

Range block_of(Rank rank, Count count) { return {rank * count, (rank + 1) * count}; }

}  // namespace

Type<Collective> as::collective() {
  Type<Collective> type = choice<Collective>("collective");
  type.parse = [by_name = type.parse](const Value& value) {
    if (same_name(value.text, "bcast")) return broadcast;
    if (same_name(value.text, "reduce_scatter_block")) return reduce_scatter;
    return by_name(value);
  };
  return type;
}

Count Call::input_count(Rank rank) const {
  const bool root_only = collective == broadcast || collective == scatter;
  return collective == barrier || (root_only && rank != root) ? 0 : sent_block(rank, ranks - 1).end;
}

Count Call::output_count(Rank rank) const {
  const bool root_only = collective == reduce || collective == gather;
  // A product's result stays where it is computed, so no operation moves it.
  if (collective == summa) return 0;
  return collective == barrier || (root_only && rank != root) ? 0 : received_block(ranks - 1, rank).end;
}

Bytes Call::size() const {
  Count largest = std::max(input_count(root), output_count(root));
  if (uneven)
    for (Rank rank = 0; rank < ranks; ++rank) largest = std::max({largest, input_count(rank), output_count(rank)});
  return element * largest;
}

Range Call::sent_block(Rank from, Rank to) const {
  return uneven ? uneven->sent[from][to] : block_of(input_has_block_per_rank(collective) ? to : 0, count);
}

Range Call::received_block(Rank from, Rank to) const {
  return uneven ? uneven->received[to][from] : block_of(output_has_block_per_rank(collective) ? from : 0, count);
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

int blocks_in_size(Collective collective, int ranks) { return has_block_per_rank(collective) ? ranks : 1; }

double bus_factor(Collective collective, int ranks) {
  const double others = (ranks - 1.0) / ranks;
  if (collective == allreduce) return 2 * others;
  return has_block_per_rank(collective) ? others : 1;
}

}  // namespace collsim

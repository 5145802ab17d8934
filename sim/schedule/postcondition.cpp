#include "schedule/postcondition.hpp"

namespace collsim {

bool is_reduction(Collective collective) {
  using enum Collective;
  return collective == reduce || collective == allreduce || collective == reduce_scatter;
}

Count input_stride(const Call& call) {
  Count longest = 1;
  for (Rank rank = 0; rank < call.ranks; ++rank) longest = std::max(longest, call.input_count(rank));
  return longest;
}

std::vector<Expectation> expectations(const Call& call, Rank rank, Count stride) {
  const Range whole{0, call.output_count(rank)};
  if (whole.empty()) return {};
  const auto block_from = [&](Rank from) {
    return Expectation{call.received_block(from, rank), from * stride + call.sent_block(from, rank).begin};
  };
  switch (call.collective) {
    case Collective::broadcast:
    case Collective::scatter: return {block_from(call.root)};
    case Collective::sendrecv: return {block_from(wrap(rank - 1, call.ranks))};
    case Collective::allgather:
    case Collective::gather: return {{whole, 0}};
    case Collective::alltoall: {
      std::vector<Expectation> blocks(call.ranks);
      for (Rank from = 0; from < call.ranks; ++from) blocks[from] = block_from(from);
      return blocks;
    }
    default: return {block_from(0)};
  }
}

}  // namespace collsim

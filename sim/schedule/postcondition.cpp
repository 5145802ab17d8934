#include "schedule/postcondition.hpp"

namespace collsim {

Count input_stride(const Call& call) {
  Count longest = 1;
  for (Rank rank = 0; rank < call.ranks; ++rank) longest = std::max(longest, call.input_count(rank));
  return longest;
}

std::vector<Expectation> expectations(const Call& call, Rank rank, Count stride) {
  const Range whole{0, call.output_count(rank)};
  if (whole.empty()) return {};
  const CollectiveDefinition& definition = call.definition();
  const Range sources = definition.sources(call.member(rank));
  const auto block_from = [&](Rank from) {
    return Expectation{call.received_block(from, rank), from * stride + call.sent_block(from, rank).begin};
  };
  if (definition.sums) return {{whole, call.sent_block(0, rank).begin, sources}};
  // Whole inputs of one length side by side are one run, since they are counted end to end.
  if (!definition.input.has_block_per_rank && !call.uneven) return {{whole, sources.begin * stride}};
  std::vector<Expectation> blocks(sources.size());
  for (Rank i = 0; i < sources.size(); ++i) blocks[i] = block_from(static_cast<Rank>(sources.begin) + i);
  return blocks;
}

}  // namespace collsim

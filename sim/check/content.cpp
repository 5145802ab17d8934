#include "check/content.hpp"

#include "core/random.hpp"

namespace collsim {

CallContents::CallContents(const Call& call, bool by_bits) : call_(call), by_bits_(by_bits) {
  for (Rank rank = 0; rank < call.ranks; ++rank) weights_before_.push_back(weights_before_.back() + weight(rank));
}

Content CallContents::expected(const Expectation& part, Count address) const {
  return Content{sums_ ? weights_before_[part.summed.end] - weights_before_[part.summed.begin] : weight(0)}.moved(
      address - part.origin);
}

// Without sums all inputs can count as one contributor's, so that gathered blocks merge into one run.
uint64_t CallContents::weight(Rank rank) const { return by_bits_ ? uint64_t{1} << rank : mix(0, sums_ ? rank : 0) | 1; }

}  // namespace collsim

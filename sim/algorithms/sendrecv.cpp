#include "algorithms/patterns.hpp"
#include "algorithms/textbook.hpp"

namespace collsim::textbook {
namespace {

void shift(Builder& b) {
  if (b.size() == 1) return copy_own_blocks(b);
  b.round("exchange");
  for (const Rank r : b.ranks()) b.replace(b.input(r), b.output(b.next(r)));
}

}  // namespace

std::vector<Algorithm> sendrecv_algorithms() {
  return {{.name = "direct",
           .collective = Collective::sendrecv,
           .description = "Each rank sends its buffer to the next, and receives that of the one before",
           .cost = {"alpha + n beta", [](const CostTerms& t) { return t.alpha + t.n * t.beta; }},
           .build = plain(shift)}};
}

}  // namespace collsim::textbook

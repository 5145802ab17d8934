#include "algorithms/patterns.hpp"
#include "algorithms/textbook.hpp"

namespace collsim::textbook {
namespace {

void shift(Builder& b) {
  if (b.size() == 1) return copy_own_blocks(b);
  b.round("exchange");
  for (const Rank r : b.ranks()) b.replace(b.input(r), b.output(b.next(r)));
}

void one_way(Builder& b) {
  b.round("send");
  send_block(b, b.root(), b.next(b.root()));
}

}  // namespace

std::vector<Algorithm> sendrecv_algorithms() {
  const TextbookCost one_message{"alpha + n beta", [](const CostTerms& t) { return t.alpha + t.n * t.beta; }};
  return {{.name = "direct",
           .collective = Collective::sendrecv,
           .description = "Each rank sends its buffer to the next, and receives that of the one before",
           .cost = one_message,
           .build = plain(shift)},
          {.name = "direct",
           .collective = Collective::send,
           .description = "The root sends its buffer to the next rank, and the others take no part",
           .cost = one_message,
           .build = plain(one_way)}};
}

}  // namespace collsim::textbook

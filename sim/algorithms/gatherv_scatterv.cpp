#include "algorithms/patterns.hpp"
#include "algorithms/textbook.hpp"

// Only the root knows every count, so MPI has no trees for these.
namespace collsim::textbook {

void serve_from_root(Builder& b, Serving serving) {
  const bool gathers = b.call().collective == Collective::gatherv;
  copy_root_block(b);
  walk(b, gathers ? "gather" : "scatter", star(b, serving), [&](Edge edge) {
    const auto [from, to] = gathers ? std::pair(edge.child, edge.parent) : std::pair(edge.parent, edge.child);
    if (!b.call().sent_block(from, to).empty()) send_block(b, from, to);
  });
  if (b.call().uneven) b.cut_into(*b.call().uneven->by_rank);
}

std::vector<Algorithm> gatherv_scatterv_algorithms() {
  std::vector<Algorithm> all;
  for (const Collective collective : {Collective::gatherv, Collective::scatterv})
    all.push_back({.name = "linear",
                   .collective = collective,
                   .description = "One message for each block that is not empty; the root starts them all at once",
                   .cost = blocks_at_once(),
                   .build = plain([](Builder& b) { serve_from_root(b, Serving::together); })});
  return all;
}

}  // namespace collsim::textbook

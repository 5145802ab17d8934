#include "algorithms/mpi/mpi.hpp"

namespace collsim::mpi {
namespace {

void send_block(Builder& b, Rank from, Rank to) {
  b.copy(b.input(from)[b.call().sent_block(from, to)], b.output(to)[b.call().received_block(from, to)]);
}

void linear(Builder& b) {
  b.round("exchange");
  for (const Rank r : b.ranks())
    for (int distance = 0; distance < b.size(); ++distance) send_block(b, r, b.next(r, -distance));
}

}  // namespace

std::vector<Algorithm> alltoall_algorithms() {
  return {
      {.name = "linear",
       .collective = Collective::alltoall,
       .libraries = both_libraries(),
       .description = "Every rank starts all of its sends and receives at once",
       .conditions = {separate_buffers()},
       .cost = {"alpha + (p-1)/p n beta", [](const CostTerms& t) { return t.alpha + (t.p - 1) / t.p * t.n * t.beta; }},
       .build = plain(linear)},
  };
}

}  // namespace collsim::mpi

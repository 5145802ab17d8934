#include <bit>
#include <cmath>

#include "algorithms/mpi/mpi.hpp"

namespace collsim::mpi {
namespace {

void binomial_reduce(Builder& b) {
  b.work_on_copy_of_input();
  for (int distance = 1; distance < b.size(); distance *= 2) {
    b.round("reduce");
    for (int v = distance; v < b.size(); v += 2 * distance)
      b.reduce(b.from_root(v), b.from_root(v - distance), {0, b.count()});
  }
}

void binomial_broadcast(Builder& b) {
  b.round("copy");
  b.copy(b.input(b.root()), b.output(b.root()));
  for (auto distance = static_cast<int>(std::bit_ceil(static_cast<unsigned>(b.size())) / 2); distance > 0;
       distance /= 2) {
    b.round("broadcast");
    for (int v = distance; v < b.size(); v += 2 * distance)
      b.copy(b.from_root(v - distance), b.from_root(v), {0, b.count()});
  }
}

}  // namespace

std::vector<Algorithm> tree_algorithms() {
  return {
      {.name = "binomial",
       .collective = Collective::reduce,
       .libraries = both_libraries(),
       .description = "Half of the remaining ranks hand in their sums at each step",
       .cost = {"log2(p) (alpha + n beta + n gamma)",
                [](const CostTerms& t) { return std::log2(t.p) * (t.alpha + t.n * (t.beta + t.gamma)); }},
       .build = plain(binomial_reduce)},
      {.name = "binomial",
       .collective = Collective::broadcast,
       .libraries = both_libraries(),
       .description = "The number of ranks that have the data doubles at each step",
       .cost = {"log2(p) (alpha + n beta)",
                [](const CostTerms& t) { return std::log2(t.p) * (t.alpha + t.n * t.beta); }},
       .build = plain(binomial_broadcast)},
  };
}

}  // namespace collsim::mpi

#include "algorithms/textbook.hpp"

// A scan gives each rank the sum of the inputs up to its own, and an exscan of those before it.
namespace collsim::textbook {
namespace {

void linear_scan(Builder& b) {
  b.work_on_copy_of_input();
  for (Rank r = 1; r < b.size(); ++r) {
    b.round("pass on");
    b.reduce(b.output(r - 1), b.output(r));
  }
}

void linear_exscan(Builder& b) {
  const Vector sum = b.scratch(b.count());
  b.round("copy");
  for (Rank r = 1; r + 1 < b.size(); ++r) b.copy(b.input(r), sum(r));
  for (Rank r = 1; r < b.size(); ++r) {
    b.round("pass on");
    b.copy(r == 1 ? b.input(0) : sum(r - 1), b.output(r));
    b.round("pass on");
    if (r + 1 < b.size()) b.reduce(b.output(r), sum(r));
  }
}

// Partners exchange the sums of their aligned groups, and the higher one also adds the lower's to its result.
void recursive_doubling(Builder& b) {
  const bool is_inclusive = b.call().collective == Collective::scan;
  const Vector sum = b.scratch(b.count());
  const Vector arrived = b.scratch(b.count());
  b.round("copy");
  for (const Rank r : b.ranks()) {
    b.copy(b.input(r), sum(r));
    if (is_inclusive) b.copy(b.input(r), b.output(r));
  }
  for (int distance = 1; distance < b.size(); distance *= 2) {
    b.round("exchange");
    for (const Rank r : b.ranks())
      if ((r ^ distance) < b.size()) b.copy(sum(r), arrived(r ^ distance));
    b.round("exchange");
    for (const Rank r : b.ranks()) {
      if ((r ^ distance) >= b.size()) continue;
      b.reduce(arrived(r), sum(r));
      if ((r & distance) == 0) continue;
      is_inclusive || r % distance > 0 ? b.reduce(arrived(r), b.output(r)) : b.copy(arrived(r), b.output(r));
    }
  }
}

Algorithm linear(Collective collective, void (*build)(Builder&), TextbookCost cost) {
  return {.name = "linear",
          .collective = collective,
          .description = "Each rank adds its input to the sum that it receives, and passes that on",
          .cost = std::move(cost),
          .build = plain(build)};
}

Algorithm doubling(Collective collective, TextbookCost cost) {
  return {.name = "recursive-doubling",
          .collective = collective,
          .description = "Partners at distances 1, 2, 4, ... exchange the sums of their groups",
          .cost = std::move(cost),
          .build = plain(recursive_doubling)};
}

}  // namespace

std::vector<Algorithm> scan_algorithms() {
  using enum Collective;
  return {linear(scan, linear_scan,
                 {"(p-1) (alpha + n beta + n gamma)",
                  [](const CostTerms& t) { return (t.p - 1) * (hop(t) + t.n * t.gamma); }}),
          linear(exscan, linear_exscan,
                 {"(p-1) (alpha + n beta) + (p-2) n gamma",
                  [](const CostTerms& t) { return (t.p - 1) * hop(t) + (t.p - 2) * t.n * t.gamma; }}),
          doubling(scan, {"log2(p) (alpha + n beta + 2 n gamma)",
                          [](const CostTerms& t) { return log_p(t) * (hop(t) + 2 * t.n * t.gamma); }}),
          doubling(exscan, {"log2(p) (alpha + n beta + 2 n gamma) - n gamma", [](const CostTerms& t) {
                              return log_p(t) * (hop(t) + 2 * t.n * t.gamma) - t.n * t.gamma;
                            }})};
}

}  // namespace collsim::textbook

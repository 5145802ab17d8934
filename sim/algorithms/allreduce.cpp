#include "algorithms/fold.hpp"
#include "algorithms/patterns.hpp"
#include "algorithms/stage.hpp"
#include "algorithms/textbook.hpp"
#include "algorithms/tree.hpp"

namespace collsim::textbook {
namespace {

constexpr Bytes ring_segment = 1_MiB;

// Every block circles the ring twice: once to be summed, once to be shared.
void ring(Builder& b) {
  const Blocks blocks = split_evenly(b.count(), b.size());
  b.work_on_copy_of_input();
  sum_round_ring(b, blocks, 0);
  share_round_ring(b, blocks, 1);
}

// One lap sums a segment of every block. What is left over makes a lap of its own if it fills more than half of one.
void segmented_ring(Builder& b, const Problem& problem) {
  const Blocks blocks = split_evenly(b.count(), b.size());
  const Count per_lap = b.size() * segment_length(b.call(), problem.settings);
  const Count rest = b.count() % per_lap;
  const Count laps = b.count() / per_lap + (rest >= b.size() && rest > per_lap / 2 ? 1 : 0);
  b.work_on_copy_of_input();
  for (Count lap = 0; lap < laps; ++lap) {
    const auto segment_of = [&](int block) {
      const Count size = blocks[block].size();
      const auto start = [&](Count nth) { return nth * (size / laps) + std::min(nth, size % laps); };
      return Range{start(lap), start(lap + 1)}.shifted(blocks[block].begin);
    };
    sum_round_ring(b, segment_of, 0);
  }
  share_round_ring(b, blocks, 1);
}

void recursive_doubling(Builder& b) {
  const Fold fold(b.size(), Fold::Survivor::odd);
  b.work_on_copy_of_input();
  fold.fold_whole(b);
  for (int distance = 1; distance < fold.survivors(); distance *= 2) {
    b.round("exchange");
    for (int v = 0; v < fold.survivors(); ++v) b.reduce(fold.rank_of(v), fold.rank_of(v ^ distance), {0, b.count()});
  }
  fold.unfold(b);
}

bool has_segment_per_rank(const Problem& problem) {
  return problem.call.count / problem.call.ranks >= segment_length(problem.call, problem.settings);
}

double segmented_ring_seconds(const CostTerms& t) {
  const double laps = t.n / t.p / static_cast<double>(ring_segment.value());
  return (t.p - 1) * (laps + 1) * t.alpha + others(t) * (2 * t.beta + t.gamma);
}

}  // namespace

void reduce_and_broadcast(Builder& b, const Problem& problem, std::string_view algorithm) {
  run_stage(b, problem, {Collective::reduce, b.ranks(), b.count(), inputs_of(b), outputs_of(b)}, algorithm);
  run_stage(b, problem, {Collective::broadcast, b.ranks(), b.count(), outputs_of(b), outputs_of(b)}, algorithm);
}

std::vector<Algorithm> allreduce_algorithms() {
  return for_collective(
      Collective::allreduce,
      {{.name = "ring",
        .description = "Each block circles the ring twice, to be summed and to be shared",
        .cost = {"2 (p-1) alpha + (p-1)/p n (2 beta + gamma)",
                 [](const CostTerms& t) { return 2 * (t.p - 1) * t.alpha + others(t) * (2 * t.beta + t.gamma); }},
        .build = plain(ring)},
       segmented({.name = "segmented-ring",
                  .description = "The ring, with the blocks summed one segment at a time",
                  .conditions = {{"at least one whole segment for each rank", has_segment_per_rank}},
                  .cost = {"(p-1) (n/(p segment) + 1) alpha + (p-1)/p n (2 beta + gamma)", segmented_ring_seconds},
                  .build = segmented_ring},
                 ring_segment),
       {.name = "recursive-doubling",
        .description = "Partners at distances 1, 2, 4, ... exchange and add the whole vector",
        .cost = {"log2(p) (alpha + n beta + n gamma)",
                 [](const CostTerms& t) { return log_p(t) * (t.alpha + t.n * (t.beta + t.gamma)); }},
        .build = plain(recursive_doubling)},
       {.name = "linear",
        .description = "A linear reduce to rank 0, then a linear broadcast",
        .cost = {"p alpha + (p-1) n (2 beta + gamma)",
                 [](const CostTerms& t) { return t.p * t.alpha + (t.p - 1) * t.n * (2 * t.beta + t.gamma); }},
        .build = [](Builder& b, const Problem& problem) { reduce_and_broadcast(b, problem, "linear"); }}});
}

}  // namespace collsim::textbook

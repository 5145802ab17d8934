// Träff's algorithms on a circulant graph: for any p, each rank talks to those that are a few fixed skips away.
#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "algorithms/carrier.hpp"
#include "algorithms/patterns.hpp"
#include "algorithms/standalone/standalone.hpp"
#include "algorithms/textbook.hpp"
#include "core/powers.hpp"

namespace collsim::standalone {
namespace {

// From 1 up to p, each the half of the next, rounded up.
std::vector<int> skips_of(int ranks) {
  std::vector<int> skip(ceil_log2(ranks) + 1, ranks);
  for (int k = ceil_log2(ranks) - 1; k >= 0; --k) skip[k] = (skip[k + 1] + 1) / 2;
  return skip;
}

// Each rank works on a copy of the vector that starts with its own block.
class RotatedVector {
 public:
  RotatedVector(Builder& b, Count total) : b_(b), blocks_(split_evenly(total, b.size())), held_(b.scratch(total)) {}

  void load_input() {
    b_.round("rotate");
    for (const Rank r : b_.ranks()) textbook::copy_rotated(b_, b_.input(r), held_(r), blocks_[r].begin);
  }

  void store_output() {
    b_.round("rotate");
    for (const Rank r : b_.ranks())
      textbook::copy_rotated(b_, held_(r), b_.output(r), held_(r).count - blocks_[r].begin);
  }

  void reduce_scatter() {
    for (int k = ceil_log2(b_.size()) - 1; k >= 0; --k) {
      begin_round("reduce-scatter");
      for (const Rank r : b_.ranks()) b_.reduce(far_blocks(r, k), near_blocks(b_.next(r, skip_[k]), k));
    }
  }

  void allgather() {
    for (int k = 0; k < ceil_log2(b_.size()); ++k) {
      begin_round("allgather");
      for (const Rank r : b_.ranks()) b_.copy(near_blocks(b_.next(r, skip_[k]), k), far_blocks(r, k));
    }
  }

  Span own_block(Rank r) const { return run(r, 0, 1); }

 private:
  void begin_round(std::string_view phase) {
    b_.round(phase);
    b_.cut_into(blocks_);
  }

  // The blocks r + i, for first <= i < end.
  Span run(Rank r, int first, int end) const {
    const auto start = [&](int i) {
      return blocks_.wrapped(r + i).begin + (r + i < b_.size() ? 0 : held_(r).count) - blocks_[r].begin;
    };
    return held_(r)[{start(first), start(end)}];
  }
  // A rank's far blocks of step k are the near ones of the rank skip[k] after it.
  Span far_blocks(Rank r, int k) const { return run(r, skip_[k], skip_[k + 1]); }
  Span near_blocks(Rank r, int k) const { return run(r, 0, skip_[k + 1] - skip_[k]); }

  Builder& b_;
  const std::vector<int> skip_ = skips_of(b_.size());
  const Blocks blocks_;
  const Vector held_;
};

// After step k, `others` holds the sum of the skip[k+1] - 1 ranks after its own.
void circulant_small_allreduce(Builder& b) {
  if (b.size() == 1) return textbook::copy_own_blocks(b);
  const std::vector<int> skip = skips_of(b.size());
  const Vector others = b.scratch(b.count());
  const Vector with_own = b.scratch(b.count());
  b.round("exchange");
  for (const Rank r : b.ranks()) b.copy(b.input(b.next(r)), others(r));
  for (int k = 1; k < ceil_log2(b.size()); ++k) {
    const bool is_even = skip[k + 1] % 2 == 0;
    if (is_even) {
      b.round("exchange");
      for (const Rank r : b.ranks()) b.reduce(others(r), b.input(r), with_own(r));
    }
    b.round("exchange");
    for (const Rank r : b.ranks())
      b.reduce(is_even ? with_own(b.next(r, skip[k])) : others(b.next(r, skip[k] - 1)), others(r));
  }
  b.round("exchange");
  for (const Rank r : b.ranks()) b.reduce(others(r), b.input(r), b.output(r));
}

void circulant(Builder& b, const Problem& problem) {
  if (is_small_vector(problem)) return circulant_small_allreduce(b);
  const Collective collective = b.call().collective;
  RotatedVector vector(b, b.call().size() / b.call().element);
  if (collective == Collective::allgather) {
    b.round("copy");
    for (const Rank r : b.ranks()) b.copy(b.input(r), vector.own_block(r));
  } else {
    vector.load_input();
    vector.reduce_scatter();
  }
  if (collective == Collective::reduce_scatter) {
    b.round("copy");
    for (const Rank r : b.ranks()) b.copy(vector.own_block(r), b.output(r));
  } else {
    vector.allgather();
    vector.store_output();
  }
}

// Which block each position, counted from the root, receives in each of q consecutive rounds.
class ReceiveSchedule {
 public:
  explicit ReceiveSchedule(int ranks) : ranks_(ranks) {
    for (int v = 1; v < ranks; ++v) holders_[base_of(v)].push_back(v);
  }

  std::vector<int> row_of(int v) const {
    std::vector<int> row(q_);
    std::vector<bool> used(q_);
    used[base_of(v)] = true;
    for (int k = 0, reach = 0; k < q_; ++k) {
      reach += skip_[k];
      if (skip_[k] <= v && v < skip_[k + 1]) {
        row[k] = base_of(v);
        continue;
      }
      std::optional<int> block = largest_unused(used, v, skip_[k], skip_[k + 1] - 1);
      if (!block) block = largest_unused(used, v, skip_[k + 1], reach);
      if (k == q_ - 1) block = static_cast<int>(std::ranges::find(used, false) - used.begin());
      used[block.value()] = true;
      row[k] = *block - q_;
    }
    return row;
  }

 private:
  // The first block that it receives: the smallest of the skips that add up to it.
  int base_of(int v) const {
    int k = q_ - 1;
    for (; v != skip_[k]; --k)
      if (v > skip_[k]) v -= skip_[k];
    return k;
  }

  // Among the base blocks of the positions that are from `nearest` to `farthest` before v.
  std::optional<int> largest_unused(const std::vector<bool>& used, int v, int nearest, int farthest) const {
    const int first = wrap(int64_t{v} - farthest, ranks_);
    for (int block = q_ - 1; block >= 0; --block) {
      const auto next = std::ranges::lower_bound(holders_[block], first);
      const int holder = next == holders_[block].end() ? holders_[block].front() + ranks_ : *next;
      if (!used[block] && holder - first <= farthest - nearest) return block;
    }
    return std::nullopt;
  }

  const int ranks_;
  const int q_ = ceil_log2(ranks_);
  const std::vector<int> skip_ = skips_of(ranks_);
  std::vector<std::vector<int>> holders_ = std::vector<std::vector<int>>(q_);  ///< by base block, ascending
};

// n blocks in n - 1 + q rounds. The first rounds are left out, so that the last ends a cycle of q.
void circulant_broadcast(Builder& b, const Problem& problem) {
  textbook::copy_root_block(b);
  if (b.size() == 1) return;
  const int q = ceil_log2(b.size());
  const std::vector<int> skip = skips_of(b.size());
  const Count length = std::max<Count>(1, textbook::segment_length(b.call(), problem.settings));
  const Count n = std::max<Count>(1, ceil_div(b.count(), length));
  const ReceiveSchedule schedule(b.size());
  std::vector<std::vector<int>> receives(b.size());
  for (int v = 1; v < b.size(); ++v) receives[v] = schedule.row_of(v);

  const int left_out = wrap(1 - n, q);
  for (Count round = left_out; round < left_out + n - 1 + q; ++round) {
    const int k = wrap(round, q);
    b.round("broadcast");
    for (int v = 1; v < b.size(); ++v)
      if (const Count block = std::min(n - 1, receives[v][k] + round - k - left_out); block >= 0)
        b.copy(b.from_root(v - skip[k]), b.from_root(v), {block * length, std::min(b.count(), (block + 1) * length)});
  }
}

// The time is least at sqrt(size alpha/beta / (q-1)), and alpha/beta is some tens of kilobytes on most networks.
void choose_segment(Problem& problem) {
  constexpr Bytes as_long_as_latency = 64_KiB;
  const double best = std::sqrt(static_cast<double>(problem.call.size().value()) * as_long_as_latency.value() /
                                std::max(1, ceil_log2(problem.call.ranks) - 1));
  const auto segment = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(best)));
  problem.settings.try_emplace("segment", problem.call.ranks > 2 && Bytes(segment) < problem.call.size() ? segment : 0);
}

}  // namespace

std::vector<Algorithm> circulant_algorithms() {
  std::vector<Algorithm> all = in_three_forms(textbook::with_size_forecast(
      {.name = "circulant",
       .description = "Each rank passes half of its blocks p/2, p/4, ... ranks on; any rank count, without a fold",
       .build = carried(circulant)}));
  all.back().parameters = {vector_parameter()};
  all.push_back(textbook::with_size_forecast(
      {.name = "circulant",
       .collective = Collective::broadcast,
       .description = "Every rank receives a segment in every round, for any rank count",
       .parameters = {Parameter::size("segment", Bytes(),
                                      "0 sends the whole vector; left out, it grows as the root of the size")},
       .cost = {"(s - 1 + log2(p)) (alpha + n/s beta), in s segments"},
       .build = carried(circulant_broadcast),
       .complete = choose_segment}));
  return all;
}

}  // namespace collsim::standalone

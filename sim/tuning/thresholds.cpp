#include "tuning/thresholds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "libraries/rules.hpp"

namespace collsim {
namespace {

constexpr double resolution = 1.005;
// A candidate this close to the best at one end of an interval may win somewhere inside it.
constexpr double may_win_within = 1.3;
// Between sizes with one winner, a runner-up is looked for while it is this close, down to intervals of this ratio.
constexpr double close_runner_up = 1.1;
constexpr double narrowest_unchanged = 1.2;

double ratio(Bytes a, Bytes b) { return static_cast<double>(a.value()) / static_cast<double>(b.value()); }

Bytes on_grain(const Curves& curves, double size) {
  return curves.grain * std::max<int64_t>(1, static_cast<int64_t>(size / static_cast<double>(curves.grain.value())));
}

// The geometric middle, unless the two are as close as they need to be.
std::optional<Bytes> between(const Curves& curves, Bytes low, Bytes high) {
  if (high - low <= curves.grain || ratio(high, low) <= resolution) return std::nullopt;
  const double middle = std::sqrt(static_cast<double>(low.value()) * static_cast<double>(high.value()));
  return std::max(low + curves.grain, on_grain(curves, middle));
}

bool beats(Seconds a, Seconds b) { return a < b * (1 - 1e-9); }

// `below` is at least as fast at `low`, and `above` is faster at `high`.
std::pair<Bytes, Bytes> bisect(const Curves& curves, size_t below, size_t above, Bytes low, Bytes high) {
  while (const std::optional<Bytes> middle = between(curves, low, high))
    (beats(curves.time(above, *middle), curves.time(below, *middle)) ? high : low) = *middle;
  return {low, high};
}

struct Sample {
  Bytes size;
  std::optional<size_t> winner;
  Seconds best = never;
};

class IntervalFinder {
 public:
  explicit IntervalFinder(const Curves& curves) : curves_(curves) {}

  // With `is_known_between`, any candidate may win between two sizes of the grid, and not only their winners.
  void sample_all(const std::vector<Bytes>& grid, bool is_known_between) {
    std::vector<size_t> all(curves_.count);
    std::iota(all.begin(), all.end(), 0);
    for (const Bytes size : grid) {
      const Sample next = sample(size, all);
      if (!samples_.empty()) {
        const Sample last = samples_.back();
        std::vector<size_t> candidates = all;
        if (!is_known_between)
          std::erase_if(candidates, [&](size_t c) { return c != last.winner && c != next.winner; });
        refine(last, next, candidates);
      }
      samples_.push_back(next);
    }
  }

  // The cheapest first. Losses are always against the true best, so they do not add up.
  void merge(double tolerance) {
    for (;;) {
      const std::vector<Run> all = runs();
      std::optional<size_t> cheapest;
      double least = tolerance;
      for (size_t i = 0; i < all.size(); ++i)
        if (const double loss = plan_merge(all, i).loss; loss < least) {
          least = loss;
          cheapest = i;
        }
      if (!cheapest) return;
      apply_merge(all, *cheapest);
    }
  }

  std::vector<WinningInterval> intervals() const {
    std::vector<WinningInterval> all;
    for (const Run& run : runs())
      all.push_back({samples_[run.begin].size, samples_[run.end - 1].size, samples_[run.begin].winner});
    return all;
  }

 private:
  struct Run {
    size_t begin = 0;
    size_t end = 0;
  };

  Sample sample(Bytes size, const std::vector<size_t>& candidates) const {
    Sample found{size};
    for (const size_t candidate : candidates)
      if (const Seconds time = curves_.time(candidate, size); beats(time, found.best)) found = {size, candidate, time};
    return found;
  }

  double slowdown(size_t candidate, const Sample& at) const {
    const Seconds time = curves_.time(candidate, at.size);
    return time == at.best && at.winner ? 1 : time == never ? never.value() : time / at.best;
  }

  // Appends the samples strictly between the two.
  void refine(const Sample& low, const Sample& high, std::vector<size_t> candidates) {
    std::erase_if(candidates, [&](size_t c) { return std::min(slowdown(c, low), slowdown(c, high)) > may_win_within; });
    const auto is_closing_in = [&](size_t c) {
      return std::min(slowdown(c, low), slowdown(c, high)) < close_runner_up &&
             std::abs(slowdown(c, low) - slowdown(c, high)) > close_runner_up - 1;
    };
    // A sawtooth may have its tips at the powers of two, so a close runner-up is tried once between them.
    const auto is_close = [&](size_t c) {
      return c != low.winner && std::min(slowdown(c, low), slowdown(c, high)) < close_runner_up;
    };
    const double width = ratio(high.size, low.size);
    if (low.winner == high.winner && !(width >= 2 && std::ranges::any_of(candidates, is_close)) &&
        (width < narrowest_unchanged || std::ranges::none_of(candidates, is_closing_in)))
      return;
    const std::optional<Bytes> size = between(curves_, low.size, high.size);
    if (!size) return;
    const Sample middle = sample(*size, candidates);
    refine(low, middle, candidates);
    samples_.push_back(middle);
    refine(middle, high, candidates);
  }

  std::vector<Run> runs() const {
    std::vector<Run> all;
    for (size_t i = 0; i < samples_.size(); ++i) {
      if (i == 0 || samples_[i].winner != samples_[i - 1].winner) all.push_back({i, i});
      all.back().end = i + 1;
    }
    return all;
  }

  // Its neighbours' winners take a run over: the lower one up to some sample, and the upper one from there.
  struct Merge {
    std::optional<size_t> lower;
    std::optional<size_t> upper;
    size_t split = 0;
    double loss = 0;
  };

  Merge plan_merge(const std::vector<Run>& all, size_t i) const {
    const Run run = all[i];
    Merge plan{i > 0 ? samples_[run.begin - 1].winner : std::nullopt,
               i + 1 < all.size() ? samples_[run.end].winner : std::nullopt, run.begin};
    const auto slowdown_of = [&](std::optional<size_t> neighbour, size_t at) {
      return neighbour ? slowdown(*neighbour, samples_[at]) : never.value();
    };
    while (plan.split < run.end && slowdown_of(plan.lower, plan.split) <= slowdown_of(plan.upper, plan.split))
      ++plan.split;
    for (size_t at = run.begin; at < run.end; ++at)
      plan.loss = std::max(plan.loss, slowdown_of(at < plan.split ? plan.lower : plan.upper, at) - 1);
    return plan;
  }

  void apply_merge(const std::vector<Run>& all, size_t i) {
    const Merge plan = plan_merge(all, i);
    for (size_t at = all[i].begin; at < all[i].end; ++at)
      samples_[at].winner = at < plan.split ? plan.lower : plan.upper;
    if (!plan.lower || !plan.upper || plan.lower == plan.upper) return;
    const Bytes before = samples_[plan.split - 1].size;
    const Bytes after = samples_[plan.split].size;
    const auto [low, high] = bisect(curves_, *plan.lower, *plan.upper, before, after);
    const auto at = samples_.begin() + static_cast<ptrdiff_t>(plan.split);
    std::vector<Sample> edges;
    if (low > before) edges.push_back({low, plan.lower, curves_.time(*plan.lower, low)});
    if (high < after) edges.push_back({high, plan.upper, curves_.time(*plan.upper, high)});
    samples_.insert(at, edges.begin(), edges.end());
  }

  const Curves& curves_;
  std::vector<Sample> samples_;
};

}  // namespace

std::vector<WinningInterval> find_intervals(const Curves& curves, Bytes smallest, Bytes largest, double tolerance) {
  IntervalFinder finder(curves);
  finder.sample_all(size_grid(curves.grain, smallest, largest), true);
  finder.merge(tolerance);
  return finder.intervals();
}

std::vector<WinningInterval> find_intervals(const Curves& curves, const std::vector<Bytes>& sizes, double tolerance) {
  IntervalFinder finder(curves);
  finder.sample_all(sizes, false);
  finder.merge(tolerance);
  return finder.intervals();
}

std::vector<WinningInterval> cut_out(const std::vector<WinningInterval>& intervals, WinnerUse use,
                                     const Speedup& speedup, Bytes grain, const std::vector<Bytes>& sizes,
                                     double tolerance) {
  std::vector<WinningInterval> parts;
  for (const WinningInterval& interval : intervals) {
    if (!interval.winner || interval.use != WinnerUse::rule) {
      parts.push_back(interval);
      continue;
    }
    std::vector<Bytes> inside{interval.first};
    std::ranges::copy_if(sizes, std::back_inserter(inside),
                         [&](Bytes size) { return interval.first < size && size < interval.last; });
    if (interval.last > interval.first) inside.push_back(interval.last);
    const Curves pair{2, grain, [&](size_t which, Bytes size) {
                        constexpr double least = std::numeric_limits<double>::min();
                        return Seconds(which == 0 ? 1 : std::max(least, speedup(*interval.winner, size)));
                      }};
    for (const WinningInterval& part : find_intervals(pair, inside, tolerance))
      parts.push_back({part.first, part.last, interval.winner, part.winner == 0 ? WinnerUse::rule : use});
  }
  return parts;
}

Bytes crossover_near(const Curves& curves, size_t below, size_t above, Bytes near, Bytes smallest, Bytes largest) {
  constexpr double stride = 1.25;
  const auto has_crossed = [&](Bytes size) { return beats(curves.time(above, size), curves.time(below, size)); };
  const bool downward = has_crossed(near);
  for (Bytes from = near;;) {
    const Bytes scaled = on_grain(curves, static_cast<double>(from.value()) * (downward ? 1 / stride : stride));
    const Bytes to = downward ? std::max(smallest, scaled) : std::min(largest, std::max(scaled, from + curves.grain));
    if (to == from) return to;
    if (has_crossed(to) != downward) return bisect(curves, below, above, std::min(from, to), std::max(from, to)).second;
    from = to;
  }
}

}  // namespace collsim

#include "tuning/ranges.hpp"

#include <algorithm>
#include <cmath>

#include "tuning/tidy.hpp"

namespace collsim {
namespace {

std::optional<Gain> gain_of(const JobTimes& job, size_t candidate, SizeRange sizes) {
  Gain gain{.max = -never.value()};
  double log_sum = 0;
  int count = 0;
  for (const Bytes size : job.sizes_within(sizes.from, sizes.to)) {
    const Seconds winner = job.curves.time(candidate, size);
    const Seconds by_default = job.by_default(size);
    if (winner == never || by_default == never || winner == Seconds() || by_default == Seconds()) continue;
    log_sum += std::log(by_default / winner);
    ++count;
    if (by_default / winner - 1 > gain.max) gain = {.max = by_default / winner - 1, .max_size = size};
  }
  if (count == 0) return std::nullopt;
  gain.mean = std::expm1(log_sum / count);
  return gain;
}

std::optional<double> worst_loss_of(const JobTimes& job, const std::function<Seconds(Bytes)>& time, SizeRange sizes) {
  std::optional<double> worst;
  for (const Bytes size : job.sizes_within(sizes.from, sizes.to))
    if (const Seconds best = job.best(size); time(size) != never && best != never && best > Seconds())
      worst = std::max(worst.value_or(0), time(size) / best - 1);
  return worst;
}

class RangeMaker {
 public:
  RangeMaker(const CommonTimes& times, const TuneOptions& options) : times_(times), options_(options) {}

  std::vector<std::vector<RangeFigures>> ranges(std::vector<WinningInterval> intervals, SizeRange sizes) const {
    if (for_rules_) intervals = cut_for_rules(intervals);
    std::vector<Stretch> stretches{{sizes.from, intervals[0]}};
    for (size_t i = 1; i < intervals.size(); ++i)
      stretches.push_back({intervals[i].first, intervals[i], SizeRange{intervals[i - 1].last, intervals[i].first}});
    StretchCosts costs{times_.grain(), [this](const Stretch& one, Bytes size) { return cost(one.found, size); },
                       [this](const Stretch& one, Bytes size) { return cost_of_winner(one.found, size); }};
    if (times_.jobs()[0].is_measured) costs.measured = times_.sizes_within(sizes.from, sizes.to);
    tidy(stretches, sizes.to, costs, options_.tolerance, for_rules_);

    std::vector<std::vector<RangeFigures>> by_job(times_.jobs().size());
    for (size_t i = 0; i < stretches.size(); ++i) {
      const RangeFigures common = figures_of(
          stretches[i], {stretches[i].from, i + 1 < stretches.size() ? stretches[i + 1].from - 1_B : sizes.to});
      for (size_t job = 0; job < by_job.size(); ++job) by_job[job].push_back(on_job(common, times_.jobs()[job]));
    }
    return by_job;
  }

 private:
  // Where the winner is the library's own choice, a rule has nothing to gain.
  double sure_speedup(size_t winner, Bytes size) const { return times_.least_speedup(winner, size).value_or(0); }

  std::vector<WinningInterval> cut_for_rules(std::vector<WinningInterval> intervals) const {
    const auto cut = [&](WinnerUse use, const Speedup& speedup) {
      intervals = cut_out(intervals, use, speedup, times_.grain(),
                          times_.sizes_within(intervals.front().first, intervals.back().last), options_.tolerance);
    };
    cut(WinnerUse::by_default, [this](size_t winner, Bytes size) { return times_.speedup(winner, size); });
    if (!options_.bold)
      cut(WinnerUse::unsure, [this](size_t winner, Bytes size) { return sure_speedup(winner, size); });
    for (WinningInterval& interval : intervals)
      if (!interval.winner || !is_worth_a_rule(common_gain(*interval.winner, {interval.first, interval.last})))
        interval.use = WinnerUse::by_default;
    return intervals;
  }

  bool is_worth_a_rule(const std::optional<Gain>& gain) const {
    return !gain || (gain->max >= options_.tolerance && gain->mean >= 0);
  }

  Seconds cost_of_winner(const WinningInterval& interval, Bytes size) const {
    return interval.winner ? times_.costs().time(*interval.winner, size) : never;
  }

  Seconds cost(const WinningInterval& interval, Bytes size) const {
    const Seconds own = cost_of_winner(interval, size);
    if (!for_rules_ || !interval.winner) return own;
    if (interval.use != WinnerUse::rule) {
      // Where the default's time is unknown, to leave it a size counts as no loss.
      const Seconds by_default = times_.cost_by_default(size);
      return by_default == never ? Seconds() : by_default;
    }
    const double least = 1 - options_.tolerance;
    const bool is_safe = times_.speedup(*interval.winner, size) >= least &&
                         (options_.bold || times_.least_speedup(*interval.winner, size).value_or(1) >= least);
    return is_safe ? own : never;
  }

  std::optional<Gain> common_gain(size_t winner, SizeRange sizes) const {
    std::vector<std::optional<Gain>> gains;
    for (const JobTimes& job : times_.jobs()) gains.push_back(gain_of(job, job.shared[winner], sizes));
    return combined(gains);
  }

  // Nothing if the winner is the library's own choice throughout.
  std::optional<Holds> where_gain_holds(size_t winner, SizeRange sizes) const {
    int sure = 0;
    int unsure = 0;
    for (const Bytes size : times_.sizes_within(sizes.from, sizes.to))
      if (const std::optional<double> least = times_.least_speedup(winner, size))
        ++(*least >= 1 - options_.tolerance && times_.speedup(winner, size) >= 1 - options_.tolerance ? sure : unsure);
    if (sure + unsure == 0) return std::nullopt;
    return sure == 0 ? Holds::no : unsure == 0 ? Holds::yes : Holds::partly;
  }

  RangeFigures figures_of(const Stretch& stretch, SizeRange sizes) const {
    const WinningInterval& found = stretch.found;
    RangeFigures range{sizes, found.winner};
    range.keeps_default = true;
    range.crossing = stretch.crossing;
    range.first_found = found.first;
    if (!found.winner) return range;
    const std::optional<Gain> gain = common_gain(*found.winner, sizes);
    const bool gains = found.use != WinnerUse::by_default && is_worth_a_rule(gain);
    if (gains) range.holds = found.use == WinnerUse::unsure ? Holds::no : where_gain_holds(*found.winner, sizes);
    if (!gain && range.holds == Holds::yes) range.holds.reset();  // an unknown gain cannot be said to hold
    range.keeps_default = !gains || (range.holds == Holds::no && !options_.bold);
    return range;
  }

  RangeFigures on_job(RangeFigures range, const JobTimes& job) const {
    if (!range.winner) return range;
    const size_t winner = job.shared[*range.winner];
    range.winner = winner;
    range.gain = gain_of(job, winner, range);
    if (options_.across.empty()) return range;
    range.loss_by_default = worst_loss_of(job, job.by_default, range);
    range.worst_loss = for_rules_ && range.keeps_default
                           ? range.loss_by_default
                           : worst_loss_of(
                                 job, [&](Bytes size) { return job.curves.time(winner, size); }, range);
    return range;
  }

  const CommonTimes& times_;
  const TuneOptions& options_;
  const bool for_rules_ = options_.export_to.has_value();
};

}  // namespace

std::vector<std::vector<RangeFigures>> ranges_from(const std::vector<WinningInterval>& intervals,
                                                   const CommonTimes& times, SizeRange sizes,
                                                   const TuneOptions& options) {
  return RangeMaker(times, options).ranges(intervals, sizes);
}

std::optional<Gain> combined(const std::vector<std::optional<Gain>>& gains) {
  if (gains.size() == 1) return gains[0];
  std::optional<Gain> largest;
  double log_sum = 0;
  for (const std::optional<Gain>& gain : gains) {
    if (!gain) return std::nullopt;
    log_sum += std::log1p(gain->mean);
    if (!largest || gain->max > largest->max) largest = gain;
  }
  largest->mean = std::expm1(log_sum / static_cast<double>(gains.size()));
  return largest;
}

}  // namespace collsim

#include "tuning/simulated.hpp"

#include <cmath>
#include <numeric>
#include <set>

#include "sweep/workers.hpp"
#include "tuning/time_cache.hpp"

namespace collsim {
namespace {

// Contention amplifies rounding, so two correct engines can differ by this much.
constexpr double engine_noise = 0.035;

// Every candidate takes the multiples of this.
Bytes grain_of(const TuningProblem& problem) {
  int multiple = 1;
  for (const Request& candidate : problem.candidates)
    multiple = std::lcm(multiple, module_of(candidate.effective_library()).tuning_hints().count_multiple);
  const Call call = problem.selector.call(problem.job.ranks);
  return call.element * blocks_in_size(call.collective, call.ranks) * multiple;
}

std::vector<Bytes> curve_sizes(const TuningProblem& problem) {
  return size_grid(grain_of(problem), problem.smallest, problem.largest);
}

std::vector<Request> with_selector(const TuningProblem& problem) {
  std::vector<Request> points = problem.candidates;
  points.push_back(problem.selector);
  return points;
}

class ThresholdSearch {
 public:
  ThresholdSearch(const TuningProblem& problem, const TuneOptions& options)
      : problem_(problem),
        options_(options),
        times_(with_selector(problem)),
        // Only the product of the two errors moves a threshold, since scaling all times alike moves none.
        shorter_delays_(problem.candidates, std::pow(1 - options.uncertainty, 2)),
        longer_delays_(problem.candidates, std::pow(1 + options.uncertainty, 2)) {}

  std::vector<RangeFigures> ranges() {
    const Curves curves = curves_of(times_);
    std::vector<WinningInterval> intervals =
        find_intervals(curves, problem_.smallest, problem_.largest, options_.tolerance);
    const auto default_time = [this](Bytes size) {
      return size > problem_.largest_rule ? unbeatable : times_.time(selector_, size);
    };
    if (problem_.largest_rule)
      intervals = split_by_default(intervals, curves, default_time, grid(problem_.smallest, problem_.largest),
                                   options_.tolerance);
    std::vector<RangeFigures> all;
    for (size_t i = 0; i < intervals.size(); ++i) {
      const SizeRange sizes{i == 0 ? problem_.smallest : intervals[i].first,
                            i + 1 == intervals.size() ? problem_.largest : intervals[i + 1].first - 1_B};
      all.push_back(figures_of(intervals[i], sizes, time_pairs_in(intervals[i]), options_.tolerance));
      if (i > 0 && intervals[i - 1].winner && intervals[i].winner && intervals[i - 1].winner != intervals[i].winner)
        add_threshold(all.back(), intervals[i - 1], intervals[i]);
    }
    return all;
  }

  // Each candidate's and then the selector's, at each of curve_sizes().
  std::vector<Seconds> curve_times() {
    std::vector<Seconds> all;
    for (size_t point = 0; point <= selector_; ++point)
      for (const Bytes size : curve_sizes(problem_)) all.push_back(times_.time(point, size));
    return all;
  }

 private:
  Curves curves_of(TimeCache& times) const {
    return {selector_, grain_, [&times](size_t candidate, Bytes size) { return times.time(candidate, size); }};
  }

  // The sizes at which a winner meets the library's own choice. That changes at or just after a power of two, or
  // half-way to the next, and rules must be right on both sides.
  std::vector<Bytes> grid(Bytes first, Bytes last) const {
    std::set<Bytes> sizes;
    for (const Bytes size : size_grid(grain_, first, last)) {
      sizes.insert(size);
      for (const Bytes near : {size - grain_, size + grain_, grain_ * (size * 3 / 2 / grain_)})
        if (problem_.largest_rule && near > first && near < last) sizes.insert(near);
    }
    return {sizes.begin(), sizes.end()};
  }

  std::vector<TimePair> time_pairs_in(const WinningInterval& interval) {
    std::vector<TimePair> time_pairs;
    if (interval.winner)
      for (const Bytes size : grid(interval.first, interval.last))
        time_pairs.push_back({size, times_.time(*interval.winner, size), times_.time(selector_, size)});
    return time_pairs;
  }

  void add_threshold(RangeFigures& range, const WinningInterval& below, const WinningInterval& above) {
    std::vector<Bytes> moved{above.first};
    for (TimeCache* times : {&shorter_delays_, &longer_delays_})
      moved.push_back(
          crossover_near(curves_of(*times), *below.winner, *above.winner, above.first, below.first, above.last));
    range.band = {std::ranges::min(moved), std::ranges::max(moved)};

    // At the threshold itself the two are equal, so each side is tried a quarter away from it.
    const Bytes lower = std::max(below.first, grain_ * (below.last * 4 / 5 / grain_));
    const Bytes upper = std::min(above.last, grain_ * (above.first * 5 / 4 / grain_));
    const std::optional<bool> holds_below = holds_on_simgrid(*below.winner, *above.winner, lower);
    const std::optional<bool> holds_above =
        holds_below ? holds_on_simgrid(*above.winner, *below.winner, upper) : std::nullopt;
    if (holds_above) range.confirmed = *holds_below && *holds_above;
  }

  std::optional<bool> holds_on_simgrid(size_t winner, size_t loser, Bytes size) const {
    const std::optional<Seconds> won = times_.time_on_simgrid(winner, size);
    const std::optional<Seconds> lost = won ? times_.time_on_simgrid(loser, size) : std::nullopt;
    if (!lost) return std::nullopt;
    return *won <= *lost * (1 + std::max(engine_noise, options_.tolerance));
  }

  const TuningProblem& problem_;
  const TuneOptions& options_;
  const size_t selector_ = problem_.candidates.size();  ///< its place in `times_`
  const Bytes grain_ = grain_of(problem_);
  TimeCache times_;
  TimeCache shorter_delays_;
  TimeCache longer_delays_;
};

// Both ends of a worker's pipe are this program, so plain memory can cross it as it is.
template <class T>
std::string packed(const std::vector<T>& items) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

template <class T>
T unpack_next(std::string_view& bytes) {
  T item;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&item), sizeof(T)));
  return item;
}

std::string search_packed(const TuningProblem& problem, const TuneOptions& options) {
  ThresholdSearch search(problem, options);
  const std::string ranges = packed(search.ranges());
  return packed(search.curve_times()) + ranges;
}

TuningTable unpack_table(const TuningProblem& problem, std::string_view bytes) {
  TuningTable table = problem.empty_table();
  const auto fill = [&, sizes = curve_sizes(problem)](TimeCurve& curve) {
    for (const Bytes size : sizes)
      if (const auto time = unpack_next<Seconds>(bytes); time != never) curve.times[size] = time;
  };
  std::ranges::for_each(table.curves, fill);
  fill(table.default_curve);
  while (!bytes.empty()) table.ranges.push_back(problem.with_winner(unpack_next<RangeFigures>(bytes)));
  return table;
}

// The search is unchecked, so each winner is proved where its range starts. That also gives all its settings.
void prove_winners(const std::vector<TuningProblem>& problems, std::vector<TuningTable>& tables, int jobs) {
  std::vector<Request> winners;
  std::vector<TunedRange*> ranges;
  for (size_t i = 0; i < problems.size(); ++i)
    for (TunedRange& range : tables[i].ranges) {
      if (!range.winner) continue;
      const bool is_first = &range == tables[i].ranges.data();
      winners.emplace_back(problems[i].candidates[*range.winner]).size =
          is_first ? curve_sizes(problems[i])[0] : range.from;
      ranges.push_back(&range);
    }
  const std::vector<Result> proofs = simulate_all(winners, {.replay = false}, {.jobs = jobs});
  for (size_t i = 0; i < winners.size(); ++i) {
    const Settings& resolved = proofs[i].require_done().settings;
    const Algorithm* algorithm = winners[i].named_algorithm();
    // What varies with the size is left to the library.
    if (algorithm && algorithm->select) continue;
    ranges[i]->settings = resolved;
    for (const std::string& name : owner_of(winners[i]).tuning_hints().automatic_parameters)
      if (algorithm && algorithm->parameter(name) && !winners[i].settings.contains(name))
        ranges[i]->settings[name] = algorithm->parameter(name)->fallback;
  }
}

}  // namespace

std::vector<TuningTable> tune_simulated(const std::vector<TuningProblem>& problems, const TuneOptions& options) {
  std::vector<TuningTable> tables(problems.size());
  Tasks tasks{std::vector<size_t>(problems.size())};
  std::iota(tasks.numbers.rbegin(), tasks.numbers.rend(), 0);  // the largest jobs usually stand last
  tasks.work = [&](size_t i) { return search_packed(problems[i], options); };
  tasks.finished = [&](size_t i, const std::string& bytes) { tables[i] = unpack_table(problems[i], bytes); };
  tasks.failed = [](size_t /*problem*/, const std::string& /*cause*/) { throw; };
  if (problems.size() > 1 && options.jobs > 1)
    run_in_workers(tasks, options.jobs);
  else
    for (size_t i = 0; i < problems.size(); ++i) tasks.finished(i, tasks.work(i));
  prove_winners(problems, tables, options.jobs);
  return tables;
}

}  // namespace collsim

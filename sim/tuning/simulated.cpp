#include "tuning/simulated.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <set>

#include "run/uncertainty.hpp"
#include "sweep/workers.hpp"
#include "tuning/ranges.hpp"
#include "tuning/reasons.hpp"
#include "tuning/time_cache.hpp"

namespace collsim {
namespace {

// Contention amplifies rounding, so two correct engines can differ by this much.
constexpr double engine_noise = 0.035;

// Every candidate takes the multiples of this.
Bytes common_grain(const TuningProblem& problem) {
  int64_t multiple = 1;
  for (const Request& candidate : problem.candidates)
    multiple = std::lcm(multiple, grain_of(candidate, problem.job.ranks).value());
  return Bytes(multiple);
}

std::vector<Bytes> curve_sizes(const TuningProblem& problem) {
  return size_grid(common_grain(problem), problem.smallest, problem.largest);
}

std::vector<Request> with_selector(const TuningProblem& problem) {
  std::vector<Request> points = problem.candidates;
  points.push_back(problem.selector);
  return points;
}

// Both ends of a worker's pipe are this program, so plain memory can cross it as it is.
template <class T>
void pack(const T& item, std::string& bytes) {
  static_assert(std::is_trivially_copyable_v<T>);
  bytes.append(reinterpret_cast<const char*>(&item), sizeof(T));
}

void pack_text(const std::string& text, std::string& bytes) {
  pack(text.size(), bytes);
  bytes += text;
}

template <class T>
T unpack_next(std::string_view& bytes) {
  T item{};
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&item), sizeof(T)));
  return item;
}

std::string unpack_text(std::string_view& bytes) {
  const auto length = unpack_next<size_t>(bytes);
  std::string text(bytes.substr(0, length));
  bytes.remove_prefix(length);
  return text;
}

class SimulatedJob {
 public:
  SimulatedJob(const TuningProblem& problem, const TuneOptions& options)
      : problem_(problem),
        options_(options),
        times_(with_selector(problem)),
        // Only the product of the two errors moves a threshold, since scaling all times alike moves none.
        shorter_delays_(problem.candidates, std::pow(1 - options.uncertainty, 2)),
        longer_delays_(problem.candidates, std::pow(1 + options.uncertainty, 2)) {}

  JobTimes times(const std::vector<size_t>& shared) {
    return {curves_of(times_),
            [this](Bytes size) { return times_.time(selector_, whole(size)); },
            [this](size_t candidate, Bytes size) { return least_speedup(candidate, whole(size)); },
            [this](Bytes first, Bytes last) { return grid(first, last); },
            {Bytes(), problem_.largest_rule.value_or(Bytes(std::numeric_limits<int64_t>::max()))},
            shared};
  }

  // Its curves, the ranges with their reasons, and the winners' warnings.
  void pack_table(std::vector<RangeFigures> ranges, std::string& bytes) {
    for (size_t point = 0; point <= selector_; ++point)
      for (const Bytes size : curve_sizes(problem_)) pack(times_.time(point, size), bytes);
    pack(ranges.size(), bytes);
    for (size_t i = 0; i < ranges.size(); ++i) {
      const std::string reason = i > 0 && options_.across.empty() ? examine_threshold(ranges[i - 1], ranges[i]) : "";
      pack(ranges[i], bytes);
      pack_text(reason, bytes);
    }
    const std::vector<std::string> warnings = warnings_of(ranges);
    pack(warnings.size(), bytes);
    for (const std::string& warning : warnings) pack_text(warning, bytes);
  }

 private:
  // Another job of its table may have a finer grain.
  Bytes whole(Bytes size) const { return grain_ * std::max<int64_t>(1, size / grain_); }

  Curves curves_of(TimeCache& times) const {
    return {selector_, grain_,
            [this, &times](size_t candidate, Bytes size) { return times.time(candidate, whole(size)); }};
  }

  std::optional<double> least_speedup(size_t candidate, Bytes size) {
    const Result* own = times_.result(candidate, size);
    const Result* by_default = times_.result(selector_, size);
    if (!own || !by_default) return own ? 1 : 0;
    const double speedup = by_default->time == own->time ? 1 : *by_default->time / times_.time(candidate, size);
    const double needed = least_sure_ratio(*problem_.selector.platform, *own, *by_default);
    if (needed > 1 && own->selected == by_default->selected && std::abs(speedup - 1) < 1e-9) return std::nullopt;
    return speedup / needed;
  }

  // The sizes at which a winner meets the library's own choice. That changes at or just after a power of two, or
  // half-way to the next, and rules must be right on both sides.
  std::vector<Bytes> grid(Bytes first, Bytes last) const {
    std::set<Bytes> sizes;
    for (const Bytes size : size_grid(grain_, first, last)) {
      sizes.insert(size);
      for (const Bytes near : {size - grain_, size + grain_, grain_ * (size * 3 / 2 / grain_)})
        if ((problem_.largest_rule || !options_.across.empty()) && near > std::max(first, Bytes()) && near < last)
          sizes.insert(near);
    }
    return {sizes.begin(), sizes.end()};
  }

  // Gives `above` its band and its confirmation, and returns why it starts where it does.
  std::string examine_threshold(const RangeFigures& below, RangeFigures& above) {
    if (!below.winner || !above.winner) return "";
    if (below.winner == above.winner)
      return above.crossing ? reason_for_threshold(times_, *below.winner, selector_, *above.crossing) : "";
    const Bytes near = above.crossing ? above.crossing->to : whole(above.from);
    std::vector<Bytes> moved{above.from};
    for (TimeCache* times : {&shorter_delays_, &longer_delays_})
      moved.push_back(crossover_near(curves_of(*times), *below.winner, *above.winner, near,
                                     std::min(near, whole(below.from)), std::max(near, whole(above.to))));
    above.band = {std::ranges::min(moved), std::ranges::max(moved)};

    // At the threshold itself the two are equal, so each side is tried a quarter away from it.
    const std::optional<bool> holds_below =
        holds_on_simgrid(*below.winner, *above.winner, whole(std::max(below.from, above.from * 4 / 5)));
    const std::optional<bool> holds_above =
        holds_below ? holds_on_simgrid(*above.winner, *below.winner,
                                       std::max(near, whole(std::min(above.to, above.from * 5 / 4))))
                    : std::nullopt;
    if (holds_above) above.confirmed = *holds_below && *holds_above;
    return above.crossing ? reason_for_threshold(times_, *below.winner, *above.winner, *above.crossing) : "";
  }

  std::optional<bool> holds_on_simgrid(size_t winner, size_t loser, Bytes size) const {
    const std::optional<Seconds> won = times_.time_on_simgrid(winner, size);
    const std::optional<Seconds> lost = won ? times_.time_on_simgrid(loser, size) : std::nullopt;
    if (!lost) return std::nullopt;
    return *won <= *lost * (1 + std::max(engine_noise, options_.tolerance));
  }

  // At both ends of each range, unless the library's own choice beats its winner.
  std::vector<std::string> warnings_of(const std::vector<RangeFigures>& ranges) {
    std::vector<std::string> warnings;
    for (const RangeFigures& range : ranges)
      for (const Bytes end : {range.from + grain_ - 1_B, range.to})
        if (const Result* result = range.winner && !range.loses() ? times_.result(*range.winner, whole(end)) : nullptr)
          warnings.insert(warnings.end(), result->warnings.begin(), result->warnings.end());
    return warnings;
  }

  const TuningProblem& problem_;
  const TuneOptions& options_;
  const size_t selector_ = problem_.candidates.size();  ///< its place in `times_`
  const Bytes grain_ = common_grain(problem_);
  TimeCache times_;
  TimeCache shorter_delays_;
  TimeCache longer_delays_;
};

std::string search_packed(const std::vector<TuningProblem>& problems, const ProblemGroup& group,
                          const TuneOptions& options) {
  std::deque<SimulatedJob> jobs;
  std::vector<JobTimes> own;
  own.reserve(group.members.size());
  for (size_t i = 0; i < group.members.size(); ++i)
    own.push_back(jobs.emplace_back(problems[group.members[i]], options).times(group.shared[i]));
  const CommonTimes times(std::move(own));
  const TuningProblem& first = problems[group.members[0]];
  const std::vector<std::vector<RangeFigures>> ranges =
      ranges_from(find_intervals(times.costs(), first.smallest, first.largest, options.tolerance), times,
                  {first.smallest, first.largest}, options);
  std::string bytes;
  for (size_t i = 0; i < jobs.size(); ++i) jobs[i].pack_table(ranges[i], bytes);
  return bytes;
}

TuningTable unpack_table(const TuningProblem& problem, std::string_view& bytes, std::vector<std::string>& warnings) {
  TuningTable table = problem.empty_table();
  const auto fill = [&, sizes = curve_sizes(problem)](TimeCurve& curve) {
    for (const Bytes size : sizes)
      if (const auto time = unpack_next<Seconds>(bytes); time != never) curve.times[size] = time;
  };
  std::ranges::for_each(table.curves, fill);
  fill(table.default_curve);
  table.ranges.resize(unpack_next<size_t>(bytes));
  for (TunedRange& range : table.ranges) {
    range = problem.with_winner(unpack_next<RangeFigures>(bytes));
    range.reason = unpack_text(bytes);
  }
  warnings.resize(unpack_next<size_t>(bytes));
  for (std::string& warning : warnings) warning = unpack_text(bytes);
  return table;
}

// The search is unchecked, so each winner is proved where it was first found to win. That also gives all its settings.
void prove_winners(const std::vector<TuningProblem>& problems, std::vector<TuningTable>& tables, int jobs) {
  std::vector<Request> winners;
  std::vector<TunedRange*> ranges;
  for (size_t i = 0; i < problems.size(); ++i)
    for (TunedRange& range : tables[i].ranges) {
      if (!range.winner) continue;
      const Bytes grain = common_grain(problems[i]);
      winners.emplace_back(problems[i].candidates[*range.winner]).size =
          grain * std::max<int64_t>(1, range.first_found / grain);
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

Tuning tune_simulated(const std::vector<TuningProblem>& problems, const std::vector<ProblemGroup>& groups,
                      const TuneOptions& options) {
  Tuning tuning{std::vector<TuningTable>(problems.size())};
  std::vector<std::vector<std::string>> warnings(problems.size());
  Tasks tasks{std::vector<size_t>(groups.size())};
  std::iota(tasks.numbers.rbegin(), tasks.numbers.rend(), 0);  // the largest jobs usually stand last
  tasks.work = [&](size_t i) { return search_packed(problems, groups[i], options); };
  tasks.finished = [&](size_t i, std::string_view bytes) {
    for (const size_t member : groups[i].members)
      tuning.tables[member] = unpack_table(problems[member], bytes, warnings[member]);
  };
  tasks.failed = [](size_t /*group*/, const std::string& /*cause*/) { throw; };
  if (groups.size() > 1 && options.jobs > 1)
    run_in_workers(tasks, options.jobs);
  else
    for (size_t i = 0; i < groups.size(); ++i) tasks.finished(i, tasks.work(i));
  prove_winners(problems, tuning.tables, options.jobs);
  for (const std::vector<std::string>& own : warnings)
    tuning.warnings.insert(tuning.warnings.end(), own.begin(), own.end());
  return tuning;
}

}  // namespace collsim

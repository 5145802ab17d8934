#include "tuning/tuner.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "run/result_json.hpp"
#include "sweep/workers.hpp"
#include "tuning/fields.hpp"
#include "tuning/time_cache.hpp"

namespace collsim {
namespace {

// Contention amplifies rounding, so two correct engines can differ by this much.
constexpr double engine_noise = 0.035;

std::vector<Request> with_standard(const Contest& contest) {
  std::vector<Request> points = contest.candidates;
  points.push_back(contest.standard);
  return points;
}

class Tuner {
 public:
  Tuner(const Contest& contest, const TuneOptions& options)
      : contest_(contest),
        options_(options),
        call_(contest.standard.call(contest.job.ranks)),
        watch_(with_standard(contest)),
        // Only the product of the two errors moves a threshold, since scaling all times alike moves none.
        shorter_delays_(contest.candidates, std::pow(1 - options.uncertainty, 2)),
        longer_delays_(contest.candidates, std::pow(1 + options.uncertainty, 2)) {}

  Json table() {
    const Curves curves = curves_of(watch_);
    std::vector<WinningInterval> intervals =
        find_intervals(curves, contest_.smallest, contest_.largest, options_.tolerance);
    const auto standard = [this](Bytes size) {
      return size > contest_.largest_rule ? unbeatable : watch_.time(standard_, size);
    };
    if (contest_.largest_rule)
      intervals = give_way(intervals, curves, standard, grid(contest_.smallest, contest_.largest), options_.tolerance);
    Json table = table_for(contest_);
    for (size_t i = 0; i < intervals.size(); ++i) {
      Json& range = table["ranges"].emplace_back();
      range["from_bytes"] = (i == 0 ? contest_.smallest : intervals[i].first).value();
      range["to_bytes"] = (i + 1 == intervals.size() ? contest_.largest : intervals[i + 1].first - 1_B).value();
      add_winner(range, intervals[i]);
      add_gain(range, intervals[i], time_pairs_in(intervals[i]), options_.tolerance);
      range["band"] = range["confirmed"] = nullptr;
      if (i > 0 && intervals[i - 1].winner && intervals[i].winner && intervals[i - 1].winner != intervals[i].winner)
        add_threshold(range, intervals[i - 1], intervals[i]);
    }
    for (size_t candidate = 0; candidate < standard_; ++candidate) table["curves"].push_back(curve(candidate));
    table["default"] = curve(standard_);
    return table;
  }

 private:
  // NVSHMEM's LL takes only even counts.
  Curves curves_of(TimeCache& watch) const {
    const bool in_pairs = std::ranges::any_of(
        contest_.candidates, [](const Request& p) { return p.effective_library() == Library::nvshmem; });
    return {standard_, call_.element * blocks_in_size(call_.collective, call_.ranks) * (in_pairs ? 2 : 1),
            [&watch](size_t candidate, Bytes size) { return watch.time(candidate, size); }};
  }

  // The sizes at which a winner meets the library's own choice. That changes at or just after a power of two, or
  // half-way to the next, and rules must be right on both sides.
  std::vector<Bytes> grid(Bytes first, Bytes last) {
    const Curves curves = curves_of(watch_);
    std::set<Bytes> sizes;
    for (const Bytes size : curves.grid(first, last)) {
      sizes.insert(size);
      for (const Bytes near : {size - curves.grain, size + curves.grain, curves.grain * (size * 3 / 2 / curves.grain)})
        if (contest_.largest_rule && near > first && near < last) sizes.insert(near);
    }
    return {sizes.begin(), sizes.end()};
  }

  const Request& point(size_t index) const {
    return index == standard_ ? contest_.standard : contest_.candidates[index];
  }

  void add_winner(Json& range, const WinningInterval& interval) const {
    range["algorithm"] = interval.winner ? Json(point(*interval.winner).algorithm) : Json();
    Settings settings;
    if (interval.winner) {
      settings = watch_.prove(*interval.winner, interval.first);
      const Request& winner = point(*interval.winner);
      // What varies with the size is left to the library.
      if (winner.named_algorithm() && winner.named_algorithm()->select) settings = winner.settings;
      if (settings.contains("channels") && !winner.settings.contains("channels")) settings["channels"] = 0;
    }
    range["settings"] = to_json(settings);
  }

  std::vector<TimePair> time_pairs_in(const WinningInterval& interval) {
    std::vector<TimePair> time_pairs;
    if (interval.winner)
      for (const Bytes size : grid(interval.first, interval.last))
        time_pairs.push_back({size, watch_.time(*interval.winner, size), watch_.time(standard_, size)});
    return time_pairs;
  }

  void add_threshold(Json& range, const WinningInterval& below, const WinningInterval& above) {
    std::vector<Bytes> moved{above.first};
    for (TimeCache* watch : {&shorter_delays_, &longer_delays_})
      moved.push_back(
          crossover_near(curves_of(*watch), *below.winner, *above.winner, above.first, below.first, above.last));
    range["band"] = {{"from_bytes", std::ranges::min(moved).value()}, {"to_bytes", std::ranges::max(moved).value()}};

    // At the threshold itself the two are equal, so each side is tried a quarter away from it.
    const Bytes grain = curves_of(watch_).grain;
    const Bytes lower = std::max(below.first, grain * (below.last * 4 / 5 / grain));
    const Bytes upper = std::min(above.last, grain * (above.first * 5 / 4 / grain));
    const std::optional<bool> holds_below = holds_on_simgrid(*below.winner, *above.winner, lower);
    const std::optional<bool> holds_above =
        holds_below ? holds_on_simgrid(*above.winner, *below.winner, upper) : std::nullopt;
    if (holds_above) range["confirmed"] = *holds_below && *holds_above;
  }

  std::optional<bool> holds_on_simgrid(size_t winner, size_t loser, Bytes size) const {
    const std::optional<Seconds> won = watch_.time_of_record(winner, size);
    const std::optional<Seconds> lost = won ? watch_.time_of_record(loser, size) : std::nullopt;
    if (!lost) return std::nullopt;
    return *won <= *lost * (1 + std::max(engine_noise, options_.tolerance));
  }

  Json curve(size_t index) {
    std::map<Bytes, Seconds> times;
    for (const Bytes size : curves_of(watch_).grid(contest_.smallest, contest_.largest))
      times[size] = watch_.time(index, size);
    return curve_of(point(index), call_.ranks, times);
  }

  const Contest& contest_;
  const TuneOptions& options_;
  const size_t standard_ = contest_.candidates.size();  ///< the selector's place in `watch_`
  Call call_;
  TimeCache watch_;
  TimeCache shorter_delays_;
  TimeCache longer_delays_;
};

}  // namespace

Json tune(const std::vector<Contest>& contests, const TuneOptions& options) {
  Json tables = Json::array();
  if (contests.size() == 1 || options.jobs == 1) {
    for (const Contest& contest : contests) tables.push_back(Tuner(contest, options).table());
    return tables;
  }
  Tasks tasks{std::vector<size_t>(contests.size())};
  std::iota(tasks.numbers.rbegin(), tasks.numbers.rend(), 0);  // the largest jobs usually stand last
  tasks.work = [&](size_t i) { return json_text(Tuner(contests[i], options).table()); };
  tasks.finished = [&](size_t i, const std::string& table) { tables[i] = Json::parse(table); };
  tasks.failed = [](size_t /*contest*/, const std::string& /*cause*/) { throw; };
  run_in_workers(tasks, options.jobs);
  return tables;
}

}  // namespace collsim

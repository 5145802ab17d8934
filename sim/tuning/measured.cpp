#include "tuning/measured.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "tuning/thresholds.hpp"

namespace collsim {
namespace {

// Healthy repeats differ by a few percent.
constexpr double widest_spread = 1.5;

bool is_librarys_choice(const Request& point) {
  return point.named_algorithm()->select && std::ranges::all_of(point.settings, [&](const auto& entry) {
           return is_caller_parameter(entry.first) ||
                  entry.second == point.named_algorithm()->parameter(entry.first)->fallback;
         });
}

// What the rows of one problem must share.
Swept conditions_of(const Request& point) {
  Value keys = point.written;
  for (const char* key : {"algorithm", "size", "count", "iterations", "benchmark", "timing", "engine", "description",
                          "library", "collective", "nodes", "ranks", "ranks_per_node", "dtype"})
    keys.erase(key);
  SweepCase sweep_case;
  for (const Value& item : keys.items) sweep_case.note(item.key, item);
  std::ranges::sort(sweep_case.swept);
  sweep_case.swept.emplace_back("dtype", name_of(point.dtype));
  sweep_case.swept.emplace_back("timing", name_of(point.effective_timing()));
  for (const auto& [name, value] : point.settings)
    if (is_caller_parameter(name)) sweep_case.swept.emplace_back(name, to_string(value));
  return sweep_case.swept;
}

// How far the repeats of one algorithm at one size lie apart.
struct RepeatSpread {
  int repeated = 0;
  int noisy = 0;
  const Measurement* fastest = nullptr;  ///< of the repeats that differ most
  const Measurement* slowest = nullptr;

  void add(const Measurement& low, const Measurement& high) {
    repeated += &low == &high ? 0 : 1;
    if (high.time <= low.time * widest_spread) return;
    if (noisy++ == 0 || high.time / low.time > slowest->time / fastest->time) fastest = &low, slowest = &high;
  }

  std::string warning(const TuningProblem& problem) const {
    return fmt::format(
        "the repeats of {} on {} ranks disagree, so its thresholds may be noise: {} of {} repeated measurements vary "
        "by more than {} times. The worst is {} at {}, by {:.1f} times ({} and {}). Measure again on idle nodes",
        name_of(*problem.selector.collective), problem.job.ranks, noisy, repeated, widest_spread,
        slowest->point.algorithm, to_string(slowest->size), slowest->time / fastest->time, to_string(fastest->where),
        to_string(slowest->where));
  }
};

MeasuredCurve curve_through(const std::vector<const Measurement*>& rows, RepeatSpread& spread) {
  std::map<Bytes, std::vector<const Measurement*>> by_size;
  for (const Measurement* row : rows) {
    const Request& point = row->point;
    by_size[point.size ? *point.size : point.call(point.job.ranks.value_or(1)).size()].push_back(row);
  }
  MeasuredCurve curve;
  for (auto& [size, repeats] : by_size) {
    std::ranges::stable_sort(repeats, {}, &Measurement::time);
    const size_t count = repeats.size();
    spread.add(*repeats.front(), *repeats.back());
    curve.emplace(size, *repeats[0]).first->second.time =
        (repeats[(count - 1) / 2]->time + repeats[count / 2]->time) / 2;
  }
  return curve;
}

std::string reason_to_leave_out(const Request& point, const RuleFormat* format) {
  if (!point.named_algorithm() || !(point.size || point.count))
    return "only an algorithm for a collective that has a size can be tuned";
  if (!format) return "";
  if (point.effective_library() != format->library())
    return fmt::format("{}'s rules cannot name {}'s {}", name_of(format->library()), name_of(point.effective_library()),
                       point.algorithm);
  const std::optional<Rejection> rejection =
      is_librarys_choice(point) ? std::nullopt : format->rejection(candidate_of(point, job_shape(point)));
  if (!rejection) return "";
  return fmt::format("{} {} cannot be exported to {}: {}", point.algorithm, name_of(*point.collective),
                     name_of(point.effective_library()), rejection->reason);
}

MeasuredProblem problem_of(const std::vector<const Measurement*>& rows) {
  std::map<std::pair<std::string, Settings>, std::vector<const Measurement*>> by_candidate;
  std::vector<const Measurement*> default_rows;
  for (const Measurement* row : rows) {
    const Request& point = row->point;
    (is_librarys_choice(point) ? default_rows : by_candidate[{point.algorithm, point.settings}]).push_back(row);
  }
  const Request& first = rows[0]->point;
  MeasuredProblem problem{{.selector = selector_for(first), .swept = conditions_of(first), .job = job_shape(first)}};
  RepeatSpread spread;
  problem.default_curve = curve_through(default_rows, spread);
  for (const auto& [name, own] : by_candidate) {
    problem.candidates.push_back(own[0]->point);
    problem.curves.push_back(curve_through(own, spread));
  }
  if (spread.noisy > 0) problem.warnings.push_back(spread.warning(problem));
  return problem;
}

// Only what tells two problems apart is worth a label.
void drop_common_labels(std::vector<MeasuredProblem>& all) {
  std::map<std::pair<std::string, std::string>, size_t> counts;
  for (const MeasuredProblem& problem : all)
    for (const auto& label : problem.swept) ++counts[label];
  for (MeasuredProblem& problem : all)
    std::erase_if(problem.swept, [&](const auto& label) { return counts[label] == all.size(); });
}

// A straight line on logarithmic axes joins two measurements, and nothing is assumed beyond the ends.
Seconds interpolated(const MeasuredCurve& curve, Bytes size) {
  const auto above = curve.lower_bound(size);
  if (above != curve.end() && above->first == size) return above->second.time;
  if (above == curve.end() || above == curve.begin()) return never;
  const auto below = std::prev(above);
  const auto log_ratio = [&](Bytes to) {
    return std::log(static_cast<double>(to.value()) / static_cast<double>(below->first.value()));
  };
  return below->second.time *
         std::pow(above->second.time / below->second.time, log_ratio(size) / log_ratio(above->first));
}

void copy_times(const MeasuredCurve& from, TimeCurve& to) {
  for (const auto& [size, row] : from) to.times[size] = row.time;
}

TunedRange measured_range(const MeasuredProblem& problem, const WinningInterval& interval, Bytes to,
                          const std::vector<Bytes>& sizes, double tolerance) {
  std::vector<TimePair> time_pairs;
  const auto first = std::ranges::lower_bound(sizes, interval.first);
  if (interval.winner) {
    std::vector<Bytes> inside(first, std::ranges::upper_bound(sizes, interval.last));
    if (inside.empty()) inside = {interval.first, interval.last};
    for (const Bytes size : inside)
      time_pairs.push_back(
          {size, interpolated(problem.curves[*interval.winner], size), interpolated(problem.default_curve, size)});
  }
  RangeFigures range = figures_of(interval, {interval.first, to}, time_pairs, tolerance);
  if (first != sizes.begin()) range.band = {*(first - 1), *first};
  return problem.with_winner(range);
}

}  // namespace

std::vector<MeasuredProblem> measured_problems(const std::vector<Measurement>& rows,
                                               std::map<std::string, int>& left_out, const RuleFormat* format) {
  using Key = std::tuple<Library, std::optional<Collective>, std::optional<int>, std::optional<int>, Swept>;
  std::map<Key, std::vector<const Measurement*>> groups;
  std::set<std::string> reasons;
  for (const Measurement& row : rows) {
    const Request& point = row.point;
    const JobSize& job = point.job;
    if (const std::string reason = reason_to_leave_out(point, format); !reason.empty())
      ++left_out[*reasons.insert(reason).first];
    else
      groups[{point.effective_library(), point.collective, job.ranks, job.nodes, conditions_of(point)}].push_back(&row);
  }
  std::vector<MeasuredProblem> all;
  for (const auto& [key, own] : groups) {
    if (MeasuredProblem problem = problem_of(own); !problem.candidates.empty())
      all.push_back(std::move(problem));
    else
      left_out[*reasons.insert("only the library's own choice was measured").first] += static_cast<int>(own.size());
  }
  if (all.empty()) throw InputError("there is no candidate to tune: " + join({reasons.begin(), reasons.end()}, "; "));
  drop_common_labels(all);
  for (MeasuredProblem& problem : all)
    if (format) problem.largest_rule = format->largest_size();
  return all;
}

TuningTable tune_measured(const MeasuredProblem& problem, double tolerance) {
  std::set<Bytes> distinct;
  for (const MeasuredCurve& curve : problem.curves)
    for (const auto& [size, row] : curve) distinct.insert(size);
  const std::vector<Bytes> sizes(distinct.begin(), distinct.end());
  const Curves curves{problem.curves.size(), 1_B,
                      [&](size_t candidate, Bytes size) { return interpolated(problem.curves[candidate], size); }};
  std::vector<WinningInterval> intervals = find_intervals(curves, sizes, tolerance);
  if (problem.largest_rule) {
    // Beyond the sizes at which the library's own choice was measured, nothing is known to beat it.
    const auto default_time = [&](Bytes size) {
      const Seconds time = interpolated(problem.default_curve, size);
      return size > *problem.largest_rule || (time == never && !problem.default_curve.empty()) ? unbeatable : time;
    };
    for (const auto& [size, row] : problem.default_curve) distinct.insert(size);
    intervals = split_by_default(intervals, curves, default_time, {distinct.begin(), distinct.end()}, tolerance);
  }

  TuningTable table = problem.empty_table();
  table.is_measured = true;
  if (!problem.selector.written.find("platform")) table.platform.reset();
  for (size_t i = 0; i < intervals.size(); ++i) {
    const Bytes to = i + 1 < intervals.size() ? intervals[i + 1].first - 1_B : sizes.back();
    table.ranges.push_back(measured_range(problem, intervals[i], to, sizes, tolerance));
  }
  for (size_t i = 0; i < problem.curves.size(); ++i) copy_times(problem.curves[i], table.curves[i]);
  copy_times(problem.default_curve, table.default_curve);
  return table;
}

}  // namespace collsim

#include "tuning/measured.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "tuning/ranges.hpp"

namespace collsim {
namespace {

// Healthy repeats differ by a few percent.
constexpr double widest_spread = 1.5;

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
struct Disagreement {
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

MeasuredCurve curve_through(const std::vector<const Measurement*>& rows, Disagreement& noise) {
  std::map<Bytes, std::vector<const Measurement*>> by_size;
  for (const Measurement* row : rows) by_size[size_of_call(*row)].push_back(row);
  MeasuredCurve curve;
  for (auto& [size, repeats] : by_size) {
    std::ranges::stable_sort(repeats, {}, &Measurement::time);
    noise.add(*repeats.front(), *repeats.back());
    std::vector<Seconds> times(repeats.size());
    std::ranges::transform(repeats, times.begin(), &Measurement::time);
    MergedRepeats& merged = curve.emplace(size, MergedRepeats{*repeats[0], spread_of(times)}).first->second;
    merged.time = merged.spread.median;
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
  Disagreement noise;
  problem.default_curve = curve_through(default_rows, noise);
  for (const auto& [name, own] : by_candidate) {
    problem.candidates.push_back(own[0]->point);
    problem.curves.push_back(curve_through(own, noise));
  }
  if (noise.noisy > 0) problem.warnings.push_back(noise.warning(problem));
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
Seconds interpolated(const MeasuredCurve& curve, Bytes size, Seconds RepeatSpread::*which = &RepeatSpread::median) {
  const auto above = curve.lower_bound(size);
  if (above != curve.end() && above->first == size) return above->second.spread.*which;
  if (above == curve.end() || above == curve.begin()) return never;
  const auto below = std::prev(above);
  const auto log_ratio = [&](Bytes to) {
    return std::log(static_cast<double>(to.value()) / static_cast<double>(below->first.value()));
  };
  const Seconds start = below->second.spread.*which;
  return start * std::pow(above->second.spread.*which / start, log_ratio(size) / log_ratio(above->first));
}

void copy_times(const MeasuredCurve& from, TimeCurve& to) {
  for (const auto& [size, row] : from) to.times[size] = row.time;
}

// Without rows of the library's own choice, that may be any of the other candidates.
double least_measured_speedup(const MeasuredProblem& problem, size_t candidate, Bytes size) {
  Seconds rival = interpolated(problem.default_curve, size, &RepeatSpread::low);
  for (size_t other = 0; other < problem.curves.size() && problem.default_curve.empty(); ++other)
    if (other != candidate) rival = std::min(rival, interpolated(problem.curves[other], size, &RepeatSpread::low));
  if (rival == never) return problem.default_curve.empty() ? 1 : 0;
  return rival / interpolated(problem.curves[candidate], size, &RepeatSpread::high);
}

JobTimes measured_times(const MeasuredProblem& problem, const std::vector<size_t>& shared) {
  std::set<Bytes> sizes;
  for (const MeasuredCurve& curve : problem.curves)
    for (const auto& [size, row] : curve) sizes.insert(size);
  const MeasuredCurve& defaults = problem.default_curve;
  for (const auto& [size, row] : defaults) sizes.insert(size);
  // Beyond the sizes at which the library's own choice was measured, nothing is known to beat it.
  SizeRange overridable{Bytes(), problem.largest_rule.value_or(*sizes.rbegin())};
  if (!defaults.empty()) overridable = {defaults.begin()->first, std::min(overridable.to, defaults.rbegin()->first)};
  return {{problem.curves.size(), 1_B,
           [&](size_t candidate, Bytes size) { return interpolated(problem.curves[candidate], size); }},
          [&](Bytes size) { return interpolated(defaults, size); },
          [&](size_t candidate, Bytes size) { return least_measured_speedup(problem, candidate, size); },
          [sizes](Bytes first, Bytes last) {
            std::vector<Bytes> inside(sizes.lower_bound(first), sizes.upper_bound(last));
            return inside.empty() ? std::vector{first, last} : inside;
          },
          overridable,
          shared,
          true};
}

// `sizes` are those at which a candidate was measured.
TuningTable measured_table(const MeasuredProblem& problem, const std::vector<RangeFigures>& ranges,
                           const std::vector<Bytes>& sizes) {
  TuningTable table = problem.empty_table();
  table.is_measured = true;
  if (!problem.selector.written.find("platform")) table.platform.reset();
  for (const RangeFigures& figures : ranges) {
    TunedRange range = problem.with_winner(figures);
    const Bytes start = figures.crossing ? figures.crossing->to : figures.from;
    if (const auto first = std::ranges::lower_bound(sizes, start);
        !table.ranges.empty() && first != sizes.begin() && first != sizes.end()) {
      range.band = {std::min(range.from, *(first - 1)), std::max(range.from, *first)};
      const TunedRange& below = table.ranges.back();
      range.reason = module_of(table.library)
                         .why_it_gives_way({below.algorithm, below.settings}, {range.algorithm, range.settings});
    }
    table.ranges.push_back(std::move(range));
  }
  for (size_t i = 0; i < problem.curves.size(); ++i) copy_times(problem.curves[i], table.curves[i]);
  copy_times(problem.default_curve, table.default_curve);
  return table;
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

std::vector<TuningTable> tune_measured(const std::vector<MeasuredProblem>& problems,
                                       const std::vector<ProblemGroup>& groups, const TuneOptions& options) {
  std::vector<TuningTable> tables(problems.size());
  for (const ProblemGroup& group : groups) {
    std::set<Bytes> distinct;
    std::vector<JobTimes> jobs;
    for (size_t i = 0; i < group.members.size(); ++i) {
      const MeasuredProblem& problem = problems[group.members[i]];
      jobs.push_back(measured_times(problem, group.shared[i]));
      for (const MeasuredCurve& curve : problem.curves)
        for (const auto& [size, row] : curve) distinct.insert(size);
    }
    const std::vector<Bytes> sizes(distinct.begin(), distinct.end());
    const CommonTimes times(std::move(jobs));
    const std::vector<std::vector<RangeFigures>> ranges = ranges_from(
        find_intervals(times.costs(), sizes, options.tolerance), times, {sizes.front(), sizes.back()}, options);
    for (size_t i = 0; i < ranges.size(); ++i)
      tables[group.members[i]] = measured_table(problems[group.members[i]], ranges[i], sizes);
  }
  return tables;
}

}  // namespace collsim

#include "tuning/measured.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "run/result_json.hpp"
#include "tuning/fields.hpp"
#include "tuning/rule_format.hpp"

namespace collsim {
namespace {

// Healthy repeats differ by a few percent.
constexpr double widest_spread = 1.5;

bool is_librarys_choice(const Request& point) {
  return point.named_algorithm()->select && std::ranges::all_of(point.settings, [&](const auto& entry) {
           return is_callers_choice(entry.first) ||
                  entry.second == point.named_algorithm()->parameter(entry.first)->fallback;
         });
}

// What rivals must share.
Swept conditions_of(const Request& point) {
  const Request& scenario = point;
  Value keys = scenario.written;
  for (const char* key : {"algorithm", "size", "count", "iterations", "benchmark", "timing", "engine", "description",
                          "library", "collective", "nodes", "ranks", "ranks_per_node", "dtype"})
    keys.erase(key);
  SweepCase sweep_case;
  for (const Value& item : keys.items) sweep_case.note(item.key, item);
  std::ranges::sort(sweep_case.swept);
  sweep_case.swept.emplace_back("dtype", name_of(scenario.dtype));
  sweep_case.swept.emplace_back("timing", name_of(scenario.effective_timing()));
  if (point.settings.contains("scope")) sweep_case.swept.emplace_back("scope", point.settings.word("scope"));
  return sweep_case.swept;
}

// How far the repeats of one algorithm at one size lie apart.
struct Scatter {
  int repeated = 0;
  int noisy = 0;
  const Measurement* fastest = nullptr;  ///< of the repeats that differ most
  const Measurement* slowest = nullptr;

  void add(const Measurement& low, const Measurement& high) {
    repeated += &low == &high ? 0 : 1;
    if (high.time <= low.time * widest_spread) return;
    if (noisy++ == 0 || high.time / low.time > slowest->time / fastest->time) fastest = &low, slowest = &high;
  }

  std::string warning(const Contest& contest) const {
    return fmt::format(
        "the repeats of {} on {} ranks disagree, so its thresholds may be noise: {} of {} repeated measurements vary "
        "by more than {} times. The worst is {} at {}, by {:.1f} times ({} and {}). Measure again on idle nodes",
        name_of(*contest.standard.collective), contest.job.ranks, noisy, repeated, widest_spread,
        slowest->point.algorithm, to_string(slowest->size), slowest->time / fastest->time, to_string(fastest->where),
        to_string(slowest->where));
  }
};

MeasuredCurve curve_through(const std::vector<const Measurement*>& rows, Scatter& scatter) {
  std::map<Bytes, std::vector<const Measurement*>> by_size;
  for (const Measurement* row : rows) {
    const Request& scenario = row->point;
    by_size[scenario.size ? *scenario.size : scenario.call(scenario.job.ranks.value_or(1)).size()].push_back(row);
  }
  MeasuredCurve curve;
  for (auto& [size, repeats] : by_size) {
    std::ranges::stable_sort(repeats, {}, &Measurement::time);
    const size_t count = repeats.size();
    scatter.add(*repeats.front(), *repeats.back());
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
  const std::optional<Objection> objection = is_librarys_choice(point) ? std::nullopt : format->objection(point);
  if (!objection) return "";
  return fmt::format("{} {} cannot be exported to {}: {}", point.algorithm, name_of(*point.collective),
                     name_of(point.effective_library()), objection->reason);
}

MeasuredContest contest_among(const std::vector<const Measurement*>& rows) {
  std::map<std::pair<std::string, Settings>, std::vector<const Measurement*>> rivals;
  std::vector<const Measurement*> standard;
  for (const Measurement* row : rows) {
    const Request& point = row->point;
    (is_librarys_choice(point) ? standard : rivals[{point.algorithm, point.settings}]).push_back(row);
  }
  MeasuredContest measured{
      {{}, selector_for(rows[0]->point), conditions_of(rows[0]->point), job_shape(rows[0]->point)}};
  Scatter scatter;
  measured.standard = curve_through(standard, scatter);
  for (const auto& [name, own] : rivals) {
    measured.contest.candidates.push_back(own[0]->point);
    measured.candidates.push_back(curve_through(own, scatter));
  }
  if (scatter.noisy > 0) measured.contest.warnings.push_back(scatter.warning(measured.contest));
  return measured;
}

// Only what tells two contests apart is worth a label.
void drop_common_labels(std::vector<MeasuredContest>& all) {
  std::map<std::pair<std::string, std::string>, size_t> holders;
  for (const MeasuredContest& measured : all)
    for (const auto& label : measured.contest.swept) ++holders[label];
  for (MeasuredContest& measured : all)
    std::erase_if(measured.contest.swept, [&](const auto& label) { return holders[label] == all.size(); });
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

Json curve_json(const Request& point, const MeasuredCurve& curve) {
  std::map<Bytes, Seconds> times;
  for (const auto& [size, row] : curve) times[size] = row.time;
  return curve_of(point, point.job.ranks.value_or(1), times);
}

Json measured_range(const MeasuredContest& measured, const WinningInterval& interval, Bytes to,
                    const std::vector<Bytes>& sizes, double tolerance) {
  Json range{{"from_bytes", interval.first.value()}, {"to_bytes", to.value()}, {"algorithm", nullptr}};
  range["settings"] = Json::object();
  std::vector<TimePair> time_pairs;
  const auto first = std::ranges::lower_bound(sizes, interval.first);
  if (interval.winner) {
    const Request& winner = measured.contest.candidates[*interval.winner];
    range["algorithm"] = winner.algorithm;
    range["settings"] = to_json(winner.settings);
    std::vector<Bytes> inside(first, std::ranges::upper_bound(sizes, interval.last));
    if (inside.empty()) inside = {interval.first, interval.last};
    for (const Bytes size : inside)
      time_pairs.push_back(
          {size, interpolated(measured.candidates[*interval.winner], size), interpolated(measured.standard, size)});
  }
  add_gain(range, interval, time_pairs, tolerance);
  range["band"] = range["confirmed"] = nullptr;
  if (first != sizes.begin()) range["band"] = {{"from_bytes", (first - 1)->value()}, {"to_bytes", first->value()}};
  return range;
}

}  // namespace

std::vector<MeasuredContest> measured_contests(const std::vector<Measurement>& rows,
                                               std::map<std::string, int>& left_out, const RuleFormat* format) {
  using Question = std::tuple<Library, std::optional<Collective>, std::optional<int>, std::optional<int>, Swept>;
  std::map<Question, std::vector<const Measurement*>> questions;
  std::set<std::string> reasons;
  for (const Measurement& row : rows) {
    const Request& point = row.point;
    const JobSize& job = point.job;
    if (const std::string reason = reason_to_leave_out(point, format); !reason.empty())
      ++left_out[*reasons.insert(reason).first];
    else
      questions[{point.effective_library(), point.collective, job.ranks, job.nodes, conditions_of(point)}].push_back(
          &row);
  }
  std::vector<MeasuredContest> all;
  for (const auto& [question, own] : questions) {
    if (MeasuredContest measured = contest_among(own); !measured.candidates.empty())
      all.push_back(std::move(measured));
    else
      left_out[*reasons.insert("only the library's own choice was measured").first] += static_cast<int>(own.size());
  }
  if (all.empty()) throw InputError("there is no candidate to tune: " + join({reasons.begin(), reasons.end()}, "; "));
  drop_common_labels(all);
  for (MeasuredContest& measured : all)
    if (format) measured.contest.largest_rule = format->largest_size();
  return all;
}

Json tune_measured(const MeasuredContest& measured, double tolerance) {
  const Contest& contest = measured.contest;
  std::set<Bytes> distinct;
  for (const MeasuredCurve& curve : measured.candidates)
    for (const auto& [size, row] : curve) distinct.insert(size);
  const std::vector<Bytes> sizes(distinct.begin(), distinct.end());
  const Curves curves{measured.candidates.size(), 1_B,
                      [&](size_t candidate, Bytes size) { return interpolated(measured.candidates[candidate], size); }};
  std::vector<WinningInterval> intervals = find_intervals(curves, sizes, tolerance);
  if (contest.largest_rule) {
    // Beyond the sizes at which the library's own choice was measured, nothing is known to beat it.
    const auto standard = [&](Bytes size) {
      const Seconds time = interpolated(measured.standard, size);
      return size > *contest.largest_rule || (time == never && !measured.standard.empty()) ? unbeatable : time;
    };
    for (const auto& [size, row] : measured.standard) distinct.insert(size);
    intervals = give_way(intervals, curves, standard, {distinct.begin(), distinct.end()}, tolerance);
  }

  const Request& scenario = contest.standard;
  Json table = table_for(contest);
  if (!scenario.written.find("platform")) table["platform"] = nullptr;
  table["measured"] = true;
  for (size_t i = 0; i < intervals.size(); ++i) {
    const Bytes to = i + 1 < intervals.size() ? intervals[i + 1].first - 1_B : sizes.back();
    table["ranges"].push_back(measured_range(measured, intervals[i], to, sizes, tolerance));
  }
  for (size_t i = 0; i < measured.candidates.size(); ++i)
    table["curves"].push_back(curve_json(contest.candidates[i], measured.candidates[i]));
  table["default"] = curve_json(contest.standard, measured.standard);
  return table;
}

}  // namespace collsim

#include "measure/rule_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

#include "core/files.hpp"
#include "tuning/repeats.hpp"

namespace collsim {
namespace {

// A smaller change is within what two healthy runs differ by.
constexpr double least_change = 0.02;

// The repeats of each call, in the order read.
using RepeatsByCall = std::map<std::tuple<Bytes, DataType, Settings>, std::vector<Seconds>>;
using TimedJob = std::tuple<Library, Collective, JobShape>;

TimedJob job_of(const Measurement& row) {
  const Request& point = row.point;
  return {point.effective_library(), *point.collective, {*point.job.nodes, *point.job.ranks}};
}

void add_repeat(const Measurement& row, RepeatsByCall& calls) {
  calls[{size_of_call(row), row.point.dtype, row.point.settings}].push_back(row.time);
}

// A run's sizes err together, so the unit is the run: its geometric mean over the calls.
RepeatSpread spread_of_runs(const std::vector<const std::vector<Seconds>*>& calls) {
  std::vector<Seconds> runs(std::ranges::min(calls, {}, [](const auto* repeats) { return repeats->size(); })->size());
  for (size_t run = 0; run < runs.size(); ++run) {
    double logs = 0;
    for (const std::vector<Seconds>* repeats : calls) logs += std::log((*repeats)[run].value());
    runs[run] = Seconds(std::exp(logs / static_cast<double>(calls.size())));
  }
  return spread_of(runs);
}

std::optional<MeasuredGain> gain_within(SizeRange sizes, const RepeatsByCall& without, const RepeatsByCall& with) {
  std::vector<const std::vector<Seconds>*> plain;
  std::vector<const std::vector<Seconds>*> ruled;
  for (const auto& [call, repeats] : with)
    if (const Bytes size = std::get<Bytes>(call); sizes.from <= size && size <= sizes.to && without.contains(call)) {
      plain.push_back(&without.at(call));
      ruled.push_back(&repeats);
    }
  if (ruled.empty()) return std::nullopt;
  const RepeatSpread before = spread_of_runs(plain);
  const RepeatSpread after = spread_of_runs(ruled);
  return MeasuredGain{before.median / after.median - 1, before.low / after.high - 1, before.high / after.low - 1};
}

RuleOutcome outcome_of(const Promise& promise, const MeasuredGain& gain) {
  const bool is_faster = gain.low > 0 && gain.mean >= least_change;
  if (gain.high < 0 && gain.mean <= -least_change) return RuleOutcome::slower;
  if (promise.algorithm.empty()) return is_faster ? RuleOutcome::faster : RuleOutcome::unchanged;
  const double enough = std::max(least_change, promise.gain.value_or(0) / 2);
  if (is_faster) return gain.mean >= enough ? RuleOutcome::came : RuleOutcome::smaller;
  return gain.high < enough ? RuleOutcome::no_gain : RuleOutcome::unclear;
}

// The job's promises, and an entry without an algorithm for the sizes before, between and after them.
std::vector<Promise> ranges_of(const TimedJob& job, const std::vector<Promise>& promises, SizeRange measured) {
  const auto& [library, collective, shape] = job;
  std::vector<Promise> ranges;
  Bytes next = measured.from;
  const auto add_untuned = [&, blank = Promise{library, collective, shape}](Bytes to) {
    if (next <= to) ranges.emplace_back(blank).sizes = {next, to};
  };
  for (const Promise& promise : promises) {
    if (TimedJob(promise.library, promise.collective, promise.job) != job) continue;
    add_untuned(std::min(measured.to, promise.sizes.from - 1_B));
    ranges.push_back(promise);
    next = std::max(next, std::min(measured.to, promise.sizes.to) + 1_B);
  }
  add_untuned(measured.to);
  return ranges;
}

}  // namespace

std::vector<CheckedRange> check_rules(const Measurements& measurements) {
  std::map<TimedJob, RepeatsByCall> without;
  for (const Measurement& row : measurements.rows)
    if (is_librarys_choice(row.point)) add_repeat(row, without[job_of(row)]);
  std::vector<CheckedRange> checked;
  for (const auto& [file, rows] : measurements.under_rules) {
    const std::vector<Promise> promises = promises_in(read_file(file), file);
    std::map<TimedJob, RepeatsByCall> with;
    for (const Measurement& row : rows)
      if (is_librarys_choice(row.point)) add_repeat(row, with[job_of(row)]);
    for (const auto& [job, calls] : with) {
      const SizeRange measured{std::get<Bytes>(calls.begin()->first), std::get<Bytes>(calls.rbegin()->first)};
      for (const Promise& range : ranges_of(job, promises, measured))
        if (const std::optional<MeasuredGain> gain = gain_within(range.sizes, without[job], calls))
          checked.push_back({file, range, gain, outcome_of(range, *gain)});
        else if (!range.algorithm.empty())
          checked.push_back({file, range});
    }
  }
  return checked;
}

}  // namespace collsim

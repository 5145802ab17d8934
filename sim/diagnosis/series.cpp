#include "diagnosis/series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "tuning/repeats.hpp"

namespace collsim {
namespace {

constexpr size_t sizes_in_band = 4;

auto test_of(const Request& point) {
  return std::tuple(point.effective_library(), point.collective, point.dtype, point.job.nodes, point.job.ranks,
                    point.algorithm, point.settings);
}

// A benchmark's log may tell which algorithm the library took at each size, and is one run all the same.
auto run_key(const Measurement& row) {
  auto test = test_of(row.point);
  const bool is_table = row.run == 0;
  if (!is_table) std::get<std::string>(test).clear(), std::get<Settings>(test).clear();
  return std::tuple(row.where.file, row.run, row.hosts, test, is_table ? row.conditions : std::set<std::string>());
}

}  // namespace

std::string TimedRun::title() const {
  const Request& point = last().point;
  return fmt::format("{} on {} ranks", name_of(*point.collective), *point.job.ranks);
}

std::vector<TimedRun> timed_runs(const std::vector<Measurement>& rows) {
  std::map<decltype(run_key(rows[0])), size_t> numbers;
  std::vector<TimedRun> runs;
  std::map<std::pair<size_t, Bytes>, std::vector<Seconds>> repeats;
  for (const Measurement& row : rows) {
    if (!row.point.collective || !(row.point.size || row.point.count)) continue;
    const size_t number = numbers.try_emplace(run_key(row), runs.size()).first->second;
    runs.resize(numbers.size());
    runs[number].rows.emplace(size_of_call(row), &row);
    repeats[{number, size_of_call(row)}].push_back(row.time);
  }
  for (const auto& [place, times] : repeats) runs[place.first].times[place.second] = spread_of(times).median;
  return runs;
}

std::vector<std::vector<size_t>> runs_by_test(const std::vector<TimedRun>& runs) {
  std::map<decltype(test_of(Request())), size_t> numbers;
  std::vector<std::vector<size_t>> tests;
  for (size_t run = 0; run < runs.size(); ++run) {
    const size_t number = numbers.try_emplace(test_of(runs[run].last().point), tests.size()).first->second;
    tests.resize(numbers.size());
    tests[number].push_back(run);
  }
  return tests;
}

std::vector<Bytes> large_sizes(const TimeBySize& times) {
  std::vector<Bytes> sizes;
  for (auto at = times.rbegin(); at != times.rend() && sizes.size() < sizes_in_band; ++at)
    if (at->first >= times.rbegin()->first / 16) sizes.push_back(at->first);
  return sizes;
}

std::vector<Bytes> small_sizes(const TimeBySize& times) {
  std::vector<Bytes> sizes;
  for (auto at = times.begin(); at != times.end() && sizes.size() < sizes_in_band; ++at)
    if (at->first <= times.rbegin()->first / 1024) sizes.push_back(at->first);
  return sizes;
}

std::optional<double> slowdown_at(const std::vector<Bytes>& sizes, const TimeBySize& times,
                                  const TimeBySize& reference) {
  std::vector<double> logs;
  for (const Bytes size : sizes)
    if (times.contains(size) && reference.contains(size)) logs.push_back(std::log(times.at(size) / reference.at(size)));
  std::ranges::sort(logs);
  return logs.empty() ? std::nullopt : std::optional(std::exp(logs[(logs.size() - 1) / 2]));
}

}  // namespace collsim

#include "report/cases.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>
#include <tuple>

namespace collsim {
namespace {

std::string algorithm_label(const Request& point, bool with_library) {
  const std::string name = point.algorithm.empty() ? "program" : point.algorithm;
  const std::string library = name_of(point.effective_library());
  return with_settings(with_library && !name.starts_with(library) ? library + " " + name : name, point.settings);
}

// A schedule file implies its collective and its ranks, so those come from the result, whether swept or not. Sizes
// that were rounded may look alike, so the size that was asked for counts too.
auto stated_job(const Result& result) {
  std::map<std::string, std::string> keys;
  for (const auto& [key, value] : result.swept)
    if (!chooses_algorithm(key)) keys[lower_case(key)] = value;
  for (const char* key : {"collective", "nodes", "ranks"}) keys.erase(key);
  return std::tuple(keys, result.collective, result.nodes, result.ranks);
}

// A file also has a size or a product of its own. It rounds a size to whole chunks, which hardly changes the job.
// A point that ended before its size was known goes with any.
bool same_amount(const Result& a, const Result& b) {
  constexpr double most_rounding = 0.05;
  const auto product = [](const SummaFigures& summa) { return std::tie(summa.tiles, summa.tile_size, summa.products); };
  if (a.summa && b.summa && product(*a.summa) != product(*b.summa)) return false;
  if (!a.size || !b.size) return true;
  const auto first = static_cast<double>(a.size->value());
  const auto second = static_cast<double>(b.size->value());
  return std::abs(first - second) <= most_rounding * std::max(first, second);
}

// Whether the result has a field for a swept key.
bool states(const Result& result, const std::string& key) {
  if (key == "collective") return result.collective.has_value();
  if (key == "nodes") return result.nodes.has_value();
  if (key == "ranks") return result.ranks.has_value();
  if (key == "size" || key == "count") return result.size.has_value();
  if (key == "summa.tiles") return result.summa.has_value();
  if (key == "iterations" || key == "timing" || key == "engine") return result.time.has_value();
  return key == "platform";
}

}  // namespace

// NVSHMEM's scope is the caller's, and no choice of the library.
bool chooses_algorithm(std::string_view key) {
  if (same_name(key, "algorithm.scope")) return false;
  return same_name(key.substr(0, key.find('.')), "algorithm") || same_name(key, "library") ||
         same_name(key, "schedule");
}

std::vector<size_t> job_numbers(const std::vector<Result>& results) {
  std::map<decltype(stated_job(results[0])), std::vector<size_t>> jobs_stated_alike;
  std::vector<const Result*> samples;  // by job; one that has a time, if any has
  std::vector<size_t> numbers;
  for (const Result& result : results) {
    std::vector<size_t>& jobs = jobs_stated_alike[stated_job(result)];
    auto job = std::ranges::find_if(jobs, [&](size_t known) { return same_amount(*samples[known], result); });
    if (job == jobs.end()) {
      job = jobs.insert(job, samples.size());
      samples.push_back(&result);
    }
    if (!samples[*job]->time && (result.size || result.time)) samples[*job] = &result;
    numbers.push_back(*job);
  }
  return numbers;
}

std::vector<JobGroup> group_by_job(const std::vector<Request>& points, const std::vector<Result>& results) {
  const bool libraries_differ = std::ranges::any_of(
      points, [&](const Request& point) { return point.effective_library() != points[0].effective_library(); });
  const std::vector<size_t> jobs = job_numbers(results);
  std::vector<JobGroup> groups;
  for (size_t index = 0; index < points.size(); ++index) {
    JobGroup& group = jobs[index] == groups.size() ? groups.emplace_back() : groups[jobs[index]];
    group.points.push_back(index);
    group.names.push_back(algorithm_label(points[index], libraries_differ));
  }
  return groups;
}

std::string with_settings(std::string algorithm, const Settings& settings) {
  for (const auto& entry : settings) algorithm += ", " + entry.first + " " + to_string(entry.second);
  return algorithm;
}

std::string with_choice(const std::string& name, const Result& result) {
  return result.rule.empty() || !result.selected ? name : name + " (as " + *result.selected + ")";
}

std::vector<std::string> warnings_of(const std::vector<Result>& results) {
  std::set<std::string> seen;
  std::vector<std::string> warnings;
  for (const Result& result : results) {
    std::istringstream lines(join(result.warnings, "\n"));
    for (std::string line; std::getline(lines, line);)
      if (seen.insert(line).second) warnings.push_back(line);
  }
  return warnings;
}

std::string question_of(const Result& result) {
  std::string text = result.collective ? name_of(*result.collective) : "program";
  if (result.size) text += " of " + to_string(*result.size);
  if (result.summa) text += " of " + result.summa->tiles + " tiles";
  if (result.ranks) text += " on " + std::to_string(*result.ranks) + " ranks";
  text += ", platform " + result.platform;
  for (const auto& entry : result.swept)
    if (!chooses_algorithm(entry.first) && !states(result, entry.first))
      text += ", " + entry.first + " " + entry.second;
  return text;
}

}  // namespace collsim

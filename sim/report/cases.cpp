#include "report/cases.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "run/result_json.hpp"
#include "sweep/requests.hpp"

namespace collsim {
namespace {

std::string rival_name(const Request& point, bool with_library) {
  Json given;
  given["settings"] = to_json(point.settings);
  const std::string name = point.algorithm.empty() ? "program" : point.algorithm;
  const std::string library = name_of(point.effective_library());
  return with_settings(with_library && !name.starts_with(library) ? library + " " + name : name, given["settings"]);
}

// A schedule file implies its collective and its ranks, so those come from the result, whether swept or not. Sizes
// that were rounded may look alike, so the size that was asked for counts too.
std::string stated_job(const Json& result) {
  std::map<std::string, Json> facts;
  for (const auto& item : result["swept"].items())
    if (!names_a_rival(item.key())) facts[lower_case(item.key())] = item.value();
  for (const char* field : {"collective", "nodes", "ranks"}) facts[field] = result.value(field, Json());
  return json_text(facts);
}

// A file also has a size or a product of its own. It rounds a size to whole chunks, which hardly changes the job.
// A point that ended before its size was known goes with any.
bool same_amount(const Json& a, const Json& b) {
  constexpr double most_rounding = 0.05;
  if (a.contains("summa") && b.contains("summa"))
    for (const char* field : {"tiles", "tile_size", "products"})
      if (a["summa"].value(field, Json()) != b["summa"].value(field, Json())) return false;
  const Json first = a.value("size_bytes", Json());
  const Json second = b.value("size_bytes", Json());
  if (!first.is_number() || !second.is_number()) return true;
  const double larger = std::max(first.get<double>(), second.get<double>());
  return std::abs(first.get<double>() - second.get<double>()) <= most_rounding * larger;
}

}  // namespace

// NVSHMEM's scope is the caller's, and no choice of the library.
bool names_a_rival(std::string_view key) {
  if (same_name(key, "algorithm.scope")) return false;
  return same_name(key.substr(0, key.find('.')), "algorithm") || same_name(key, "library") ||
         same_name(key, "schedule");
}

std::vector<size_t> job_numbers(const Json& results) {
  std::map<std::string, std::vector<size_t>> jobs_stated_alike;
  std::vector<const Json*> samples;  // by job; one that has a time, if any has
  std::vector<size_t> numbers;
  for (const Json& result : results) {
    std::vector<size_t>& jobs = jobs_stated_alike[stated_job(result)];
    auto job = std::ranges::find_if(jobs, [&](size_t known) { return same_amount(*samples[known], result); });
    if (job == jobs.end()) {
      job = jobs.insert(job, samples.size());
      samples.push_back(&result);
    }
    if (!samples[*job]->contains("time_s") && result.contains("size_bytes")) samples[*job] = &result;
    numbers.push_back(*job);
  }
  return numbers;
}

std::vector<Lineup> lineups_of(const std::vector<Request>& points, const Json& results) {
  const bool libraries_differ = std::ranges::any_of(
      points, [&](const Request& point) { return point.effective_library() != points[0].effective_library(); });
  const std::vector<size_t> jobs = job_numbers(results);
  std::vector<Lineup> lineups;
  for (size_t index = 0; index < points.size(); ++index) {
    Lineup& lineup = jobs[index] == lineups.size() ? lineups.emplace_back() : lineups[jobs[index]];
    lineup.points.push_back(index);
    lineup.names.push_back(rival_name(points[index], libraries_differ));
  }
  return lineups;
}

std::string with_settings(std::string algorithm, const Json& settings) {
  for (const auto& item : settings.items())
    algorithm +=
        ", " + item.key() + " " + (item.value().is_string() ? item.value().get<std::string>() : item.value().dump());
  return algorithm;
}

std::string question_of(const Json& result) {
  const auto known = [&](const char* field) { return result.contains(field) && !result[field].is_null(); };
  std::string text = known("collective") ? result["collective"] : "program";
  if (known("size_bytes")) text += " of " + to_string(Bytes(result["size_bytes"].get<int64_t>()));
  if (known("summa")) text += " of " + result["summa"]["tiles"].get<std::string>() + " tiles";
  if (known("ranks")) text += " on " + result["ranks"].dump() + " ranks";
  text += ", platform " + result["platform"].get<std::string>();
  for (const auto& item : result["swept"].items())
    if (const std::string& key = item.key(); !names_a_rival(key) && !known(key.c_str()) &&
                                             (key != "size" || !known("size_bytes")) &&
                                             (key != "summa.tiles" || !known("summa")))
      text += ", " + key + " " + item.value().get<std::string>();
  return text;
}

}  // namespace collsim

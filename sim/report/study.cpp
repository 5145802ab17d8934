#include "report/study.hpp"

#include <nlohmann/json.hpp>

namespace collsim {
namespace {

std::string rival_name(const Point& point, bool with_library) {
  Json given;
  add_settings(given, point.settings);
  const std::string name = point.algorithm_name.empty() ? "program" : point.algorithm_name;
  const std::string library = name_of(point.library);
  return with_settings(with_library && !name.starts_with(library) ? library + " " + name : name, given["settings"]);
}

}  // namespace

Study::Study(const Point& point) : run(prepare(point)), timing(point.scenario.effective_timing()) {
  run.conditions.iterations = 1;
  run.conditions.time_operations = true;
  timeline = replay(run.work.schedule, run.platform, run.conditions, point.scenario.engine).timeline;
  path = critical_path(seen());
}

bool names_a_rival(std::string_view key) {
  return key.starts_with("algorithm") || key == "library" || key == "schedule";
}

std::vector<Lineup> lineups_of(const std::vector<Point>& points) {
  const bool libraries_differ =
      std::ranges::any_of(points, [&](const Point& point) { return point.library != points[0].library; });
  std::vector<Lineup> lineups;
  std::map<Swept, size_t> numbers;
  for (size_t index = 0; index < points.size(); ++index) {
    Swept question = points[index].swept;
    std::erase_if(question, [](const auto& entry) { return names_a_rival(entry.first); });
    const auto [entry, is_new] = numbers.try_emplace(question, lineups.size());
    Lineup& lineup = is_new ? lineups.emplace_back() : lineups[entry->second];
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

}  // namespace collsim

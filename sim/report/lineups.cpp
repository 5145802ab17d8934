#include "report/lineups.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "scenario/points.hpp"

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

std::string question_of(const Json& result) {
  const auto known = [&](const char* field) { return result.contains(field) && !result[field].is_null(); };
  std::string text = known("collective") ? result["collective"] : "program";
  if (known("size_bytes")) text += " of " + to_string(Bytes(result["size_bytes"].get<int64_t>()));
  if (known("ranks")) text += " on " + result["ranks"].dump() + " ranks";
  text += ", platform " + result["platform"].get<std::string>();
  for (const auto& item : result["swept"].items())
    if (const std::string& key = item.key();
        !names_a_rival(key) && !known(key.c_str()) && (key != "size" || !known("size_bytes")))
      text += ", " + key + " " + item.value().get<std::string>();
  return text;
}

}  // namespace collsim

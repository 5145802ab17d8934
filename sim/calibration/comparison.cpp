#include "calibration/comparison.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "calibration/series.hpp"
#include "calibration/statistics.hpp"
#include "run/result_json.hpp"

namespace collsim {
namespace {

// Roughly where latency rules, where it gives way, and where only bandwidth is left.
constexpr std::array band_starts{0_B, 64_KiB, 4_MiB, 64_MiB};

// Adds the figures of the points that `belongs` takes, and tells whether there were any.
bool summarise(Json& summary, const Json& points, const std::function<bool(const Json&)>& belongs) {
  std::vector<double> deviations;
  std::vector<double> errors;
  int slow = 0;
  for (const Json& point : points) {
    if (point["deviation"].is_null() || !belongs(point)) continue;
    errors.push_back(std::abs(deviations.emplace_back(point["deviation"].get<double>())));
    slow += point["slow"].get<bool>();
  }
  if (errors.empty()) return false;
  summary["median_error"] = quantile_of(errors, 0.5);
  summary["p90_error"] = quantile_of(errors, 0.9);
  summary["bias"] = quantile_of(deviations, 0.5);
  summary["rows"] = errors.size();
  summary["slow_rows"] = slow;
  return true;
}

Json by_size(const Json& points) {
  Json bands = Json::array();
  for (size_t i = 0; i < band_starts.size(); ++i) {
    const Json to = i + 1 < band_starts.size() ? Json(band_starts[i + 1].value() - 1) : Json();
    Json band{{"from_bytes", band_starts[i].value()}, {"to_bytes", to}};
    const auto is_inside = [&](const Json& point) {
      return point["size_bytes"] >= band_starts[i].value() && (to.is_null() || point["size_bytes"] <= to);
    };
    if (summarise(band, points, is_inside)) bands.push_back(band);
  }
  return bands;
}

Json by_log(const Json& points) {
  Json grouped = Json::object();
  for (const Json& point : points) grouped[point["file"].get<std::string>()].push_back(point);
  Json logs = Json::array();
  for (const auto& group : grouped.items())
    if (Json log{{"file", group.key()}}; summarise(log, group.value(), [](const Json&) { return true; }))
      logs.push_back(log);
  return logs;
}

Json compared_point(const Measurement& row, const Json& result) {
  Json point;
  for (const char* field : {"collective", "algorithm", "nodes", "ranks"}) point[field] = result[field];
  const Json predicted = result.value("time_s", Json());
  point["algorithm"] = row.point.algorithm;
  point["size_bytes"] = row.size.value();
  point["measured_s"] = row.time.value();
  point["predicted_s"] = predicted;
  point["deviation"] = predicted.is_null() ? Json() : Json(predicted.get<double>() / row.time.value() - 1);
  point["slow"] = !predicted.is_null() && row.time.value() > slow_factor * predicted.get<double>();
  point["file"] = row.where.file;
  point["line"] = row.where.line;
  point["buffer_bytes"] = result.value("size_bytes", Json());
  point["dtype"] = name_of(row.point.dtype);
  for (const char* field : {"platform", "library", "selected", "settings", "error"})
    if (result.contains(field)) point[field] = result[field];
  Json given;
  given["settings"] = to_json(row.point.settings);
  point["forced"] = given["settings"];
  return point;
}

}  // namespace

Json predict(const std::vector<Measurement>& rows, const SweepOptions& options) {
  std::vector<Request> points;
  std::vector<size_t> places;
  places.reserve(rows.size());
  std::map<std::pair<const PlatformSpec*, std::string>, size_t> known;
  for (const Measurement& row : rows) {
    const Request& scenario = row.point;
    const std::string folder = scenario.given("schedule").where.file;
    std::string label = to_string(scenario.written) + folder + (row.selected ? row.selected->name : "");
    for (const auto& [name, setting] : row.settings) label += " " + name + "=" + to_string(setting);
    const auto [entry, is_new] = known.try_emplace({row.point.platform.get(), label}, points.size());
    places.push_back(entry->second);
    if (!is_new) continue;
    EngineKind& engine = points.emplace_back(row.as_run()).engine;
    if (engine == EngineKind::automatic) engine = EngineKind::fast;
  }
  const Json distinct = to_json(simulate_all(points, {.check = false}, options));
  Json results = Json::array();
  for (const size_t place : places) results.push_back(distinct[place]);
  return results;
}

Json compare(const Evidence& evidence, const SweepOptions& options) {
  const Json results = predict(evidence.rows, options);
  std::map<std::string, int> left_out = evidence.left_out;
  Json points = Json::array();
  std::vector<const Measurement*> rows;
  for (size_t i = 0; i < results.size(); ++i) {
    const Json& result = results[i];
    if (result.contains("skipped"))
      ++left_out[fmt::format("the model's {} does not apply", evidence.rows[i].point.algorithm)];
    else
      points.push_back(compared_point(*rows.emplace_back(&evidence.rows[i]), result));
  }
  label_variants(points, rows);
  Json comparison{{"format", 1}};
  if (!summarise(comparison, points, [](const Json&) { return true; }))
    throw InputError("no row can be simulated: " + results[0].value("error", results[0].value("skipped", "")));
  comparison["left_out"] = left_out;
  comparison["by_size"] = by_size(points);
  comparison["by_log"] = by_log(points);
  comparison["points"] = std::move(points);
  return comparison;
}

std::vector<std::string> unrepeated_results(const Evidence& evidence, const Json& comparison) {
  // Beyond what a spreadsheet's rounding of the times explains.
  constexpr double least_deviation = 0.005;
  std::set<std::string> files;
  for (const Json& point : comparison["points"])
    if (!point["deviation"].is_null() && std::abs(point["deviation"].get<double>()) > least_deviation)
      files.insert(point["file"].get<std::string>());
  std::vector<std::string> warnings;
  for (const std::string& file : files)
    if (evidence.simulated.contains(file))
      warnings.push_back(file +
                         ": these are collsim's own results, which do not record a key that all rows share, such as "
                         "platform.latency; if their run had such keys, give them again");
  return warnings;
}

}  // namespace collsim

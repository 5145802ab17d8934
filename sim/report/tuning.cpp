#include "report/tuning.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "report/fields.hpp"
#include "run/result_json.hpp"

namespace collsim {
namespace {

Json range_json(const TunedRange& range) {
  const std::optional<Gain>& gain = range.gain;
  const std::optional<SizeRange>& band = range.band;
  return {{"from_bytes", range.from.value()},
          {"to_bytes", range.to.value()},
          {"algorithm", range.winner ? Json(range.algorithm) : Json()},
          {"settings", to_json(range.settings)},
          {"mean_gain", gain ? Json(gain->mean) : Json()},
          {"max_gain", gain ? Json(gain->max) : Json()},
          {"max_gain_size_bytes", gain ? Json(gain->max_size.value()) : Json()},
          {"keeps_default", range.keeps_default},
          {"confirmed", range.confirmed ? Json(*range.confirmed) : Json()},
          {"band", band ? Json{{"from_bytes", band->from.value()}, {"to_bytes", band->to.value()}} : Json()}};
}

Json curve_json(const TimeCurve& curve, const TuningTable& table) {
  const double factor = bus_factor(table.collective, table.ranks);
  Json points = Json::array();
  for (const auto& [size, time] : curve.times) {
    const Json busbw = time > Seconds() ? Json(size / time * factor / gigabytes_per_second(1)) : Json();
    points.push_back({{"size_bytes", size.value()}, {"time_s", time.value()}, {"busbw_GBps", busbw}});
  }
  return {{"algorithm", curve.algorithm}, {"settings", to_json(curve.settings)}, {"points", points}};
}

Json score_json(const Score& score) {
  if (score.sizes.empty()) return nullptr;
  Json json{{"ours", score.ours},
            {"library", score.library ? Json(*score.library) : Json()},
            {"ours_against_all", score.ours_against_all}};
  for (const ScoredSize& at : score.sizes)
    json["sizes"].push_back({{"size_bytes", at.size.value()},
                             {"best", at.best},
                             {"chosen", at.chosen},
                             {"best_s", at.best_time.value()},
                             {"chosen_s", at.chosen_time.value()},
                             {"library_s", at.library_time ? Json(at.library_time->value()) : Json()}});
  return json;
}

Json table_json(const TuningTable& table) {
  Json json{{"platform", table.platform ? Json(*table.platform) : Json()},
            {"library", name_of(table.library)},
            {"collective", name_of(table.collective)},
            {"nodes", table.nodes},
            {"ranks", table.ranks},
            {"swept", Json::object()},
            {"ranges", Json::array()}};
  for (const auto& [key, value] : table.swept) json["swept"][key] = value;
  for (const TunedRange& range : table.ranges) json["ranges"].push_back(range_json(range));
  if (table.is_measured) json["measured"] = true;
  for (const TimeCurve& curve : table.curves) json["curves"].push_back(curve_json(curve, table));
  json["default"] = curve_json(table.default_curve, table);
  if (table.score) json["score"] = score_json(*table.score);
  return json;
}

Json labels_of(const Json& table) {
  Json labels;
  for (const char* field : {"platform", "library", "collective", "nodes", "ranks", "swept"})
    labels[field] = table[field];
  if (const Json score = table.value("score", Json()); !score.is_null())
    for (const char* field : {"ours", "library"}) labels["score"][field] = score[field];
  return labels;
}

std::string percent(const Json& share) {
  return share.is_null() ? "" : fmt::format("{:.0f} %", std::round(100 * share.get<double>()) + 0.0);
}

std::string heading_of(const Json& table) {
  std::string text = fmt::format(
      "{} {} {}, ranks {}, nodes {}", table["library"].get<std::string>(), table["collective"].get<std::string>(),
      table.contains("measured") ? "as measured" : "on " + table["platform"].get<std::string>(), table["ranks"].dump(),
      table["nodes"].dump());
  for (const auto& item : table["swept"].items())
    if (!table.contains(item.key())) text += fmt::format(", {} {}", item.key(), item.value().get<std::string>());
  return wrapped(fmt::format("{}, up to {}", text, readable("bytes", table["ranges"].back()["to_bytes"])), 2);
}

std::string ranges_text(const Json& table) {
  std::vector<Column> columns{{"from", {}, true},
                              {"band"},
                              {"winner"},
                              {"mean", {}, true, "gain over default"},
                              {"max", {}, true, "gain over default"},
                              {"at size", {}, true, "gain over default"},
                              {"confirmed", {}, false, "on SimGrid"}};
  for (const Json& range : table["ranges"]) {
    const Json& band = range["band"];
    const bool gains = !range["keeps_default"];
    add_row(columns,
            {readable("bytes", range["from_bytes"]),
             band.is_null() ? "" : readable("bytes", band["from_bytes"]) + " - " + readable("bytes", band["to_bytes"]),
             winner_in_table(range, table), percent(range["mean_gain"]), gains ? percent(range["max_gain"]) : "",
             gains ? readable("bytes", range["max_gain_size_bytes"]) : "",
             range["confirmed"].is_null() ? ""
             : range["confirmed"]         ? "yes"
                                          : "no"});
  }
  if (table.contains("measured")) columns.pop_back();
  return heading_of(table) + text_table(columns);
}

std::string score_text(const Json& table) {
  const Json& score = table["score"];
  if (score.is_null()) return "\nNo size has two algorithms to score the simulation's choice by.\n";
  const auto loss = [](const Json& share) {
    return share.is_null() ? "" : fmt::format("{:.1f} %", 100 * share.get<double>());
  };
  std::vector<Column> columns{{"size", {}, true},
                              {"measured best"},
                              {"simulated best"},
                              {"simulated", {}, true, "loss by choice"},
                              {"library's", {}, true, "loss by choice"}};
  for (const Json& at : score["sizes"]) {
    const auto loss_by = [&](const Json& time) {
      return time.is_null() ? "" : loss(time.get<double>() / at["best_s"].get<double>() - 1);
    };
    add_row(columns, {readable("bytes", at["size_bytes"]), at["best"], at["chosen"], loss_by(at["chosen_s"]),
                      loss_by(at["library_s"])});
  }
  add_row(columns, {"mean", "", "", loss(score["ours"]), loss(score["library"])});
  return "\nChoices simulated on " + readable("", table["platform"]) + ", and their measured cost\n" +
         text_table(columns);
}

}  // namespace

Json to_json(const std::vector<TuningTable>& tables) {
  Json array = Json::array();
  for (const TuningTable& table : tables) array.push_back(table_json(table));
  return array;
}

std::string curve_name(const Json& curve, const Json& table) {
  std::string text = curve["algorithm"];
  for (const auto& setting : curve["settings"].items()) {
    const auto differs = [&](const Json& other) {
      return other["algorithm"] == curve["algorithm"] &&
             other["settings"].value(setting.key(), Json()) != setting.value();
    };
    if (std::ranges::none_of(table["curves"], differs) || setting.value() == 0) continue;
    const std::string value = readable(setting.key() == "segment" ? "bytes" : "", setting.value());
    text += setting.value().is_string() ? " " + value : fmt::format(", {} {}", setting.key(), value);
  }
  return text;
}

// A range has all the settings of its winner, and the winner's curve only those that were given.
std::string winner_in_table(const Json& range, const Json& table) {
  if (range["algorithm"].is_null()) return "(none applies)";
  const Json* closest = nullptr;
  for (const Json& curve : table["curves"]) {
    Json merged = range["settings"];
    merged.update(curve["settings"]);
    if (curve["algorithm"] != range["algorithm"] || merged != range["settings"]) continue;
    if (!closest || curve["settings"].size() > (*closest)["settings"].size()) closest = &curve;
  }
  return curve_name(closest ? *closest : range, table);
}

std::string render_tuning(const std::vector<TuningTable>& tuned, Format format) {
  Json tables = to_json(tuned);
  if (format == Format::json) {
    for (Json& table : tables)
      for (const char* field : {"curves", "default"}) table.erase(field);
    return json_file({{"format", 1}, {"tables", tables}});
  }
  std::string text;
  Json rows = Json::array();
  for (const Json& table : tables) {
    text += ranges_text(table) + (table.contains("score") ? score_text(table) : "") + "\n";
    for (const Json& range : table["ranges"]) rows.emplace_back(labels_of(table)).update(range);
  }
  if (format == Format::csv) return render(rows, format);
  if (std::ranges::any_of(rows, [](const Json& range) { return range["keeps_default"] == true; }))
    text += "Where no maximum is shown, the library's own choice is as good, and is kept.\n";
  if (tables[0].contains("measured")) return text + "A band spans the measured sizes on either side of a threshold.\n";
  return text + "A band is where the threshold may lie if latency and bandwidth are off by the uncertainty.\n";
}

}  // namespace collsim

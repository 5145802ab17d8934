#include "report/tuning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "report/fields.hpp"
#include "report/page_data.hpp"
#include "run/result_json.hpp"

namespace collsim {
namespace {

Json range_json(const TunedRange& range, bool is_across) {
  const std::optional<Gain>& gain = range.gain;
  const std::optional<SizeRange>& band = range.band;
  Json json{{"from_bytes", range.from.value()},
            {"to_bytes", range.to.value()},
            {"algorithm", range.winner ? Json(range.algorithm) : Json()},
            {"settings", to_json(range.settings)},
            {"mean_gain", gain ? Json(gain->mean) : Json()},
            {"max_gain", gain ? Json(gain->max) : Json()},
            {"max_gain_size_bytes", gain ? Json(gain->max_size.value()) : Json()},
            {"keeps_default", range.keeps_default},
            {"confirmed", range.confirmed ? Json(*range.confirmed) : Json()},
            {"band", band ? Json{{"from_bytes", band->from.value()}, {"to_bytes", band->to.value()}} : Json()},
            {"holds", range.holds ? Json(name_of(*range.holds)) : Json()},
            {"reason", range.reason.empty() ? Json() : Json(range.reason)}};
  if (is_across)
    json.update({{"worst_loss", range.worst_loss ? Json(*range.worst_loss) : Json()},
                 {"default_worst_loss", range.loss_by_default ? Json(*range.loss_by_default) : Json()}});
  return json;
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
  for (const TunedRange& range : table.ranges)
    json["ranges"].push_back(range_json(range, table.worst_loss.has_value()));
  json["settled_by"] = table.settled_by;
  if (table.worst_loss) json.update({{"across", table.across}, {"worst_loss", *table.worst_loss}});
  for (const char* label : {"platform", "nodes", "ranks"})
    if (table.across.contains(label)) json[label] = nullptr;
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

std::string percent(const Json& share) { return share.is_null() ? "" : gain_text(share.get<double>()); }

std::string heading_of(const Json& table) {
  const Json across = table.value("across", Json::object());
  const auto label = [&](const std::string& key, const Json& value) {
    return across.contains(key) ? "[" + join(across[key].get<std::vector<std::string>>(), ", ") + "]"
                                : readable("", value);
  };
  std::string text =
      fmt::format("{} {} {}, ranks {}, nodes {}", readable("", table["library"]), readable("", table["collective"]),
                  table.contains("measured") ? "as measured" : "on " + label("platform", table["platform"]),
                  label("ranks", table["ranks"]), label("nodes", table["nodes"]));
  for (const Json* labels : {&table["swept"], &across})
    for (const auto& item : labels->items())
      if (!table.contains(item.key())) text += fmt::format(", {} {}", item.key(), label(item.key(), item.value()));
  return fmt::format("{}, up to {}", text, readable("bytes", table["ranges"].back()["to_bytes"]));
}

bool has_negative_gain(const Json& range) { return !range["mean_gain"].is_null() && range["mean_gain"] <= -0.005; }

// One table for many jobs is to replace the library's choice, so its winners stand even where they lose.
bool loses_to_library(const Json& range, const Json& table) {
  return has_negative_gain(range) && !table.contains("across");
}

// Each with the text of its `winner`. Neighbours in which the library beats the same algorithm become one.
Json shown_ranges(const Json& table) {
  Json shown = Json::array();
  for (const Json& range : table["ranges"]) {
    const bool loses = loses_to_library(range, table);
    const std::string winner =
        loses ? "(the library beats " + winner_in_table(range, table) + ")" : winner_in_table(range, table);
    if (loses && !shown.empty() && shown.back()["winner"] == winner)
      shown.back()["to_bytes"] = range["to_bytes"];
    else
      shown.emplace_back(range)["winner"] = winner;
  }
  return shown;
}

std::string start_of(const Json& range) { return threshold_text(Bytes(range["from_bytes"].get<int64_t>())); }

// A column without a value is left out.
std::vector<Column> range_columns(const Json& table) {
  std::vector<Column> columns{
      {"from", {}, true},    {"band"},  {"winner"},    {"gain", {}, true},       {"at most", {}, true},
      {"at size", {}, true}, {"holds"}, {"confirmed"}, {"worst loss", {}, true}, {"library's", {}, true}};
  for (const Json& range : shown_ranges(table)) {
    const Json& band = range["band"];
    const bool gains = !range["holds"].is_null() && !loses_to_library(range, table);
    add_row(columns,
            {start_of(range),
             band.is_null() ? "" : readable("bytes", band["from_bytes"]) + " - " + readable("bytes", band["to_bytes"]),
             range["winner"], has_negative_gain(range) ? "" : percent(range["mean_gain"]),
             gains ? percent(range["max_gain"]) : "", gains ? readable("bytes", range["max_gain_size_bytes"]) : "",
             gains ? readable("", range["holds"]) : "", readable("", range["confirmed"]),
             percent(range.value("worst_loss", Json())), percent(range.value("default_worst_loss", Json()))});
  }
  std::erase_if(columns,
                [](const Column& column) { return std::ranges::count(column.cells, "") == std::ssize(column.cells); });
  return columns;
}

std::vector<std::string> range_notes(const Json& table) {
  std::vector<std::string> notes;
  for (const Json& range : shown_ranges(table))
    if (const std::string from = start_of(range); !range["reason"].is_null())
      notes.push_back(fmt::format("{} {}: {}.", from.starts_with('>') ? "Above" : "From",
                                  from.substr(from.starts_with('>') ? 2 : 0), readable("", range["reason"])));
  if (table.contains("worst_loss"))
    notes.push_back(
        fmt::format("Its worst loss against each job's best algorithm is {}.", percent(table["worst_loss"])));
  return notes;
}

std::string ranges_text(const Json& table) {
  std::vector<Column> columns = range_columns(table);
  if (table_width(columns) > page_width)
    std::erase_if(columns, [](const Column& column) { return column.title == "at size"; });
  std::string text = wrapped(heading_of(table), 2) + text_table(columns);
  for (const std::string& note : range_notes(table)) text += wrapped(note, 2);
  return text;
}

// What the columns mean; empty if none needs it.
std::string legend_of(const Json& tables) {
  const bool is_measured = tables[0].contains("measured");
  const auto has = [&](const char* field) {
    const auto is_set = [&](const Json& range) { return !range.value(field, Json()).is_null(); };
    return std::ranges::any_of(tables, [&](const Json& table) { return std::ranges::any_of(table["ranges"], is_set); });
  };
  std::string text;
  if (has("mean_gain")) text += "A gain is over the library's own choice, as a mean over the range. ";
  if (has("holds"))
    text += fmt::format("It holds, and is worth a rule, where it exceeds {}. ",
                        is_measured ? "the spread of the repeats" : "the prediction's error");
  if (has("band"))
    text += is_measured ? "A band spans the measured sizes on either side of a threshold. "
                        : "A band is where the threshold may lie if latency and bandwidth are off by the uncertainty. ";
  if (has("confirmed")) text += "A threshold is confirmed if SimGrid agrees on both sides. ";
  if (has("worst_loss"))
    text += "A worst loss is the most by which the choice, or the library's, is slower than a job's best algorithm. ";
  return text.empty() ? "" : text.substr(0, text.size() - 1);
}

std::string settling_text(const Json& tables) {
  std::string commands;
  for (const Json& table : tables)
    for (const Json& command : table["settled_by"]) commands += "  " + readable("", command) + "\n";
  return commands.empty() ? "" : "\nTo settle the gains that do not hold, time them on the machine:\n" + commands;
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

std::string threshold_text(Bytes from) {
  const bool follows_round_size = from > 8_B && from.value() % 2 == 1;
  return follows_round_size ? "> " + to_string(from - 1_B) : to_string(from);
}

std::string gain_text(double gain) { return fmt::format("{:.0f} %", std::round(100 * gain) + 0.0); }

std::string tuning_text(const Json& tables) {
  std::string text;
  for (const Json& table : tables)
    text += ranges_text(table) + (table.contains("score") ? score_text(table) : "") + "\n";
  const std::string legend = legend_of(tables);
  return text + (legend.empty() ? "" : wrapped(legend, 0)) + settling_text(tables);
}

Json tuning_page_data(const Json& table) {
  Json ranges = Json::array();
  for (const Json& range : shown_ranges(table)) {
    const bool is_kept = range["keeps_default"] && !range["algorithm"].is_null() && !table.contains("across");
    const bool has_colour = !is_kept && !range["algorithm"].is_null();
    const std::string winner = range["winner"];
    ranges.push_back({{"from", range["from_bytes"]},
                      {"to", range["to_bytes"]},
                      {"start", start_of(range)},
                      {"label", is_kept && !loses_to_library(range, table) ? "(the default is kept)" : winner},
                      {"name", has_colour ? Json(winner) : Json()}});
    if (const Json& band = range["band"]; !band.is_null())
      ranges.back()["band"] = {band["from_bytes"], band["to_bytes"]};
  }
  std::vector<std::string> notes = range_notes(table);
  notes.push_back(legend_of(Json::array({table})));
  if (table.contains("across")) notes.emplace_back("The curves are those of the first of the table's jobs.");
  return {{"ranges", ranges}, {"table", page_table(heading_of(table), range_columns(table))}, {"notes", notes}};
}

std::string render_tuning(const std::vector<TuningTable>& tuned, Format format) {
  Json tables = to_json(tuned);
  if (format == Format::json) {
    for (Json& table : tables)
      for (const char* field : {"curves", "default"}) table.erase(field);
    return json_file({{"format", 1}, {"tables", tables}});
  }
  if (format == Format::table) return tuning_text(tables);
  Json rows = Json::array();
  for (const Json& table : tables)
    for (const Json& range : table["ranges"]) rows.emplace_back(labels_of(table)).update(range);
  return render(rows, format);
}

}  // namespace collsim

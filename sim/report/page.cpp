#include "report/page.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "calibration/comparison.hpp"
#include "core/builtin.hpp"
#include "report/cases.hpp"
#include "report/comparison.hpp"
#include "report/explanation.hpp"
#include "report/pictures.hpp"
#include "report/player.hpp"
#include "report/tuning.hpp"

namespace collsim {
namespace {

// With the page's own files, these keep a report under 5 MB.
constexpr int64_t room_for_rows = 1'500'000;
constexpr int64_t room_for_details = 3'000'000;
constexpr size_t most_details = 32;
constexpr size_t most_phases = 40;
constexpr size_t longest_text = 800;

// `most` of the numbers below `count`, evenly spread and with both ends.
std::vector<size_t> spread(size_t count, size_t most) {
  std::vector<size_t> chosen(std::min(count, std::max<size_t>(1, most)));
  for (size_t i = 1; i < chosen.size(); ++i) chosen[i] = i * (count - 1) / (chosen.size() - 1);
  return chosen;
}

void clip_texts(Json& value) {
  if (value.is_structured())
    for (Json& part : value) clip_texts(part);
  else if (value.is_string() && value.get_ref<std::string&>().size() > longest_text)
    value = value.get_ref<std::string&>().substr(0, longest_text) + "...";
}

// Without a '<', no text can end the script element that holds it.
std::string embeddable(Json value) {
  clip_texts(value);
  std::string text;
  for (const char c : json_text(value)) text += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  return text;
}

int64_t room_of(const Json& value) { return std::ssize(embeddable(value)); }

// The page's files are its template, and what takes the place of each {{extension}} in it.
std::string page(const Json& data) {
  std::map<std::string_view, std::string> parts;
  for (const BuiltinFile& file : builtin_files())
    if (file.path.starts_with("sim/report/page/")) parts[file.path.substr(file.path.rfind('.') + 1)] += file.text;
  parts["json"] = embeddable(data);
  std::string text = parts["html"];
  for (const char* extension : {"css", "js", "json"}) {
    const std::string mark = std::string("{{") + extension + "}}";
    text.replace(text.find(mark), mark.size(), parts[extension]);
  }
  return text;
}

// What a chart holds constant: all but the algorithm, the size and the number of ranks.
std::string chart_of(const Json& result) {
  std::string text = result["collective"].is_null() ? "program" : result["collective"];
  text += result.contains("measured") ? " as measured" : " on " + result["platform"].get<std::string>();
  const bool has_size = !result.contains("size_bytes") || !result["size_bytes"].is_null();
  for (const auto& item : result["swept"].items()) {
    const std::string& key = item.key();
    const bool is_axis = key == "nodes" || key == "ranks" || (has_size && (key == "size" || key == "count"));
    if (!is_axis && !names_a_rival(key) && key != "platform" && key != "collective")
      text += ", " + key + " " + item.value().get<std::string>();
  }
  return text;
}

Json row_of(const std::string& name, const Json& result, bool is_selector) {
  Json row{{"name", name},
           {"size", result.value("size_bytes", Json())},
           {"time", result.value("time_s", Json())},
           {"busbw", result.value("busbw_GBps", Json())}};
  if (is_selector) row["selector"] = true;
  if (row["time"].is_null()) row["problem"] = result.value("skipped", result.value("error", ""));
  return row;
}

Json place_of(const Json& result) {
  return {{"chart", chart_of(result)}, {"nodes", result["nodes"]}, {"ranks", result["ranks"]}};
}

// Drops items evenly until the list fits.
Json thinned(const Json& items, int64_t room, const std::string& what, Json& notes) {
  Json kept = items;
  for (int64_t used = room_of(kept); used > room; used = room_of(kept)) {
    const size_t most = kept.size() * room / used;
    kept = Json::array();
    if (most > 0)
      for (const size_t index : spread(items.size(), most)) kept.push_back(items[index]);
  }
  if (kept.size() < items.size())
    notes.push_back(
        fmt::format("To stay small, this page shows {} of {} {}, evenly spread.", kept.size(), items.size(), what));
  return kept;
}

class RunPage {
 public:
  RunPage(const std::vector<Request>& points, const Json& results) : points_(points), results_(results) {}

  Json data() {
    Json notes = Json::array();
    Json all = Json::array();
    for (size_t number = 0; number < lineups_.size(); ++number) all.push_back(summary(number));
    Json shown = thinned(all, room_for_rows, "cases", notes);

    size_t rivals = 1;
    std::vector<Json*> finished;
    for (Json& lineup : shown) {
      rivals = std::max(rivals, lineup["rows"].size());
      if (std::ranges::any_of(lineup["rows"], has_time)) finished.push_back(&lineup);
    }
    const std::vector<size_t> chosen = spread(finished.size(), most_details / rivals);
    details_left_ = static_cast<int64_t>(std::min(most_details, chosen.size() * rivals));
    for (const size_t index : chosen) add_details(*finished[index]);
    if (chosen.size() < finished.size() || rivals > most_details)
      notes.push_back(fmt::format(
          "{} of {} cases can be seen in detail, with up to {} algorithms each. To see another, run it alone.",
          chosen.size(), lineups_.size(), most_details));
    return {{"terms", all_names<Term>()}, {"notes", notes}, {"lineups", shown}, {"tables", Json::array()}};
  }

 private:
  static bool has_time(const Json& row) { return !row["time"].is_null(); }

  Json summary(size_t number) const {
    const Lineup& lineup = lineups_[number];
    const auto finished =
        std::ranges::find_if(lineup.points, [&](size_t point) { return results_[point].contains("time_s"); });
    const Json& sample = results_[finished == lineup.points.end() ? lineup.points[0] : *finished];
    Json summary = place_of(sample);
    summary["number"] = number;
    summary["question"] = question_of(sample);
    for (size_t rival = 0; rival < lineup.points.size(); ++rival) {
      const Json& result = results_[lineup.points[rival]];
      summary["rows"].push_back(row_of(lineup.names[rival], result, result.contains("rule")));
    }
    return summary;
  }

  void add_details(Json& summary) {
    const Lineup& lineup = lineups_[summary["number"].get<size_t>()];
    std::vector<std::pair<double, size_t>> by_time;
    for (size_t rival = 0; rival < lineup.points.size(); ++rival)
      if (const Json& row = summary["rows"][rival]; has_time(row)) by_time.emplace_back(row["time"], rival);
    std::ranges::sort(by_time);
    by_time.resize(std::min(by_time.size(), most_details));
    Json explanations = Json::array();
    for (const auto& [time, rival] : by_time) {
      const Json& own = summary["rows"][rival]["detail"] = detail(lineup.points[rival], lineup.names[rival]);
      explanations.push_back(own["explanation"]);
    }
    summary["verdict"] = deciding_term(explanations);
  }

  Json detail(size_t point, const std::string& name) {
    const TracedRun traced(points_[point]);
    Json out{{"explanation", explanation(traced, results_[point], name)}, {"pictures", picture_data(traced)}};
    const int64_t room = room_ / details_left_--;
    if (Json& phases = out["explanation"]["phases"]; phases.size() > most_phases || room_of(out) > room) {
      phases.clear();
      out["pictures"]["notes"].push_back("The phases are too many to draw; `collsim explain` lists them.");
    }
    out["player"] = player_data(traced.schedule);
    if (room_of(out) > room) out["player"] = "This page has no room for this player; run the point alone.";
    room_ -= room_of(out);
    return out;
  }

  const std::vector<Request>& points_;
  const Json& results_;
  const std::vector<Lineup> lineups_ = lineups_of(points_, results_);
  int64_t room_ = room_for_details;
  int64_t details_left_ = 0;
};

// A lineup for each size that the table's curves have.
void add_lineups(const Json& table, Json& lineups) {
  std::map<int64_t, Json> rows_by_size;
  const auto add = [&](const Json& curve, bool is_default) {
    const std::string name = curve_name(curve, table) + (is_default ? " (default)" : "");
    for (const Json& point : curve["points"])
      rows_by_size[point["size_bytes"]].push_back(row_of(name, point, is_default));
  };
  for (const Json& curve : table["curves"]) add(curve, false);
  add(table["default"], true);
  for (const auto& entry : rows_by_size) lineups.emplace_back(place_of(table))["rows"] = entry.second;
}

}  // namespace

std::string run_report(const std::vector<Request>& points, const Json& results) {
  return page(RunPage(points, results).data());
}

std::string comparison_report(const Json& comparison, const std::vector<std::string>& remarks) {
  Json notes = Json::array();
  for (const Json& remark : thinned(remarks, room_for_rows / 8, "warnings", notes)) notes.push_back(remark);
  Json rows = Json::array();
  Json names = Json::object();
  for (const Json& point : comparison["points"]) {
    if (point["predicted_s"].is_null()) continue;
    const Json number = names.emplace(series_of(point), names.size()).first.value();
    const double factor = bus_factor(as::collective().parse(Value::scalar(point["collective"])), point["ranks"]);
    rows.push_back({{"series", number},
                    {"size", point["size_bytes"]},
                    {"measured", point["measured_s"]},
                    {"predicted", point["predicted_s"]},
                    {"bus_bytes", factor * point["buffer_bytes"].get<double>()},
                    {"slow", point["slow"]},
                    {"line", point["line"]}});
  }
  Json data{{"platform", comparison["points"][0]["platform"]}, {"slow_factor", slow_factor}, {"series", Json::array()}};
  for (const auto& name : names.items()) data["series"].push_back(name.key());
  for (const auto& [name, part] : parts_of(comparison)) {
    Json& summary = data["summaries"].emplace_back(Json{{"name", name}});
    for (const char* field : {"rows", "median_error", "p90_error", "bias", "slow_rows"})
      summary[field] = (*part)[field];
  }
  data["rows"] = thinned(rows, room_for_details, "rows", notes);
  return page({{"notes", notes}, {"lineups", Json::array()}, {"tables", Json::array()}, {"comparison", data}});
}

std::string tuning_report(const Json& tables) {
  Json lineups = Json::array();
  Json summaries = Json::array();
  for (Json table : tables) {
    table["swept"]["tuned for"] = table["library"];
    add_lineups(table, lineups);
    Json& ranges = summaries.emplace_back(place_of(table))["ranges"] = Json::array();
    for (const Json& range : table["ranges"]) ranges.emplace_back(range)["name"] = winner_in_table(range, table);
  }
  Json notes = Json::array();
  lineups = thinned(lineups, room_for_details, "sizes", notes);
  summaries = thinned(summaries, room_for_rows, "tables", notes);
  return page({{"terms", all_names<Term>()}, {"notes", notes}, {"lineups", lineups}, {"tables", summaries}});
}

}  // namespace collsim

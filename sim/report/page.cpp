#include "report/page.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "calibration/comparison.hpp"
#include "core/builtin.hpp"
#include "report/cases.hpp"
#include "report/comparison.hpp"
#include "report/diagnosis.hpp"
#include "report/explanation.hpp"
#include "report/pictures.hpp"
#include "report/player.hpp"
#include "report/training.hpp"
#include "report/tuning.hpp"

namespace collsim {
namespace {

// With the page's own files, these numbers of bytes keep a report under 5 MB.
constexpr int64_t row_budget = 1'500'000;
constexpr int64_t detail_budget = 3'000'000;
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

int64_t embedded_size(const Json& value) { return std::ssize(embeddable(value)); }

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
std::string chart_title(std::string subject, const Swept& swept, bool has_size) {
  for (const auto& entry : swept) {
    const std::string& key = entry.first;
    const bool is_axis = key == "nodes" || key == "ranks" || (has_size && (key == "size" || key == "count"));
    if (!is_axis && !chooses_algorithm(key) && key != "platform" && key != "collective")
      subject += ", " + key + " " + entry.second;
  }
  return subject;
}

Json chart_place(const Result& result) {
  const std::string subject = (result.collective ? name_of(*result.collective) : "program") + " on " + result.platform;
  return {{"chart", chart_title(subject, result.swept, result.size || !result.time)},
          {"nodes", result.nodes ? Json(*result.nodes) : Json()},
          {"ranks", result.ranks ? Json(*result.ranks) : Json()}};
}

Json result_row(const std::string& name, const Result& result) {
  Json row{{"name", name},
           {"size", result.size ? Json(result.size->value()) : Json()},
           {"time", result.time ? Json(result.time->value()) : Json()},
           {"busbw", result.busbw ? Json(*result.busbw / gigabytes_per_second(1)) : Json()}};
  if (result.time && result.time_low && result.time_high)
    row["range"] = {result.time_low->value(), result.time_high->value()};
  if (!result.rule.empty()) row["selector"] = true;
  if (!result.time) row["problem"] = result.cause;
  return row;
}

// Drops items evenly until the list fits.
Json thinned(const Json& items, int64_t budget, const std::string& what, Json& notes) {
  Json kept = items;
  for (int64_t used = embedded_size(kept); used > budget; used = embedded_size(kept)) {
    const size_t most = kept.size() * budget / used;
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
  RunPage(const std::vector<Request>& points, const std::vector<Result>& results)
      : points_(points), results_(results) {}

  Json data() {
    Json all = Json::array();
    for (size_t number = 0; number < groups_.size(); ++number) all.push_back(summary(number));
    Json shown = thinned(all, row_budget, "cases", notes_);

    size_t algorithms = 1;
    std::vector<Json*> finished;
    for (Json& job : shown) {
      algorithms = std::max(algorithms, group_of(job).points.size());
      if (sample_of(group_of(job)).time) finished.push_back(&job);
    }
    const std::vector<size_t> chosen = spread(finished.size(), most_details / algorithms);
    details_left_ = static_cast<int64_t>(std::min(most_details, chosen.size() * algorithms));
    for (const size_t index : chosen) add_details(*finished[index]);
    if (chosen.size() < finished.size() || algorithms > most_details)
      notes_.push_back(fmt::format(
          "{} of {} cases can be seen in detail, with up to {} algorithms each. To see another, run it alone.",
          chosen.size(), groups_.size(), most_details));
    return {{"terms", all_names<Term>()}, {"notes", notes_}, {"jobs", shown}, {"tables", Json::array()}};
  }

 private:
  const JobGroup& group_of(const Json& summary) const { return groups_[summary["number"].get<size_t>()]; }

  // One that has a time, if any has.
  const Result& sample_of(const JobGroup& group) const {
    const auto finished = std::ranges::find_if(group.points, [&](size_t point) { return results_[point].is_done(); });
    return results_[finished == group.points.end() ? group.points[0] : *finished];
  }

  Json summary(size_t number) const {
    const JobGroup& group = groups_[number];
    Json summary = chart_place(sample_of(group));
    summary["number"] = number;
    summary["question"] = question_of(sample_of(group));
    for (size_t member = 0; member < group.points.size(); ++member)
      summary["rows"].push_back(result_row(group.names[member], results_[group.points[member]]));
    return summary;
  }

  void add_details(Json& summary) {
    const JobGroup& group = group_of(summary);
    std::vector<std::pair<Seconds, size_t>> by_time;
    for (size_t member = 0; member < group.points.size(); ++member)
      if (const std::optional<Seconds>& time = results_[group.points[member]].time) by_time.emplace_back(*time, member);
    std::ranges::sort(by_time);
    by_time.resize(std::min(by_time.size(), most_details));
    std::vector<Explanation> explanations;
    for (const auto& [time, member] : by_time) {
      const size_t point = group.points[member];
      if (has_long_loops(points_[point])) {
        notes_.push_back(fmt::format("{}: {} takes {}. Its loops are too long to draw in detail; use a smaller repeat.",
                                     question_of(results_[point]), group.names[member], to_string(time)));
        continue;
      }
      const TracedRun traced(points_[point]);
      explanations.push_back(explain(traced, results_[point], group.names[member]));
      summary["rows"][member]["detail"] = detail(traced, explanations.back());
    }
    const std::optional<std::string> verdict = verdict_on(explanations);
    summary["verdict"] = verdict ? Json(*verdict) : Json();
  }

  Json detail(const TracedRun& traced, const Explanation& explanation) {
    Json out{{"explanation", to_json(explanation)}, {"pictures", picture_data(traced)}};
    const int64_t budget = budget_left_ / details_left_--;
    if (Json& phases = out["explanation"]["phases"]; phases.size() > most_phases || embedded_size(out) > budget) {
      phases.clear();
      out["pictures"]["notes"].push_back("The phases are too many to draw; `collsim explain` lists them.");
    }
    out["player"] = player_data(traced.schedule);
    if (embedded_size(out) > budget) out["player"] = "This page has no room for this player; run the point alone.";
    budget_left_ -= embedded_size(out);
    return out;
  }

  const std::vector<Request>& points_;
  const std::vector<Result>& results_;
  const std::vector<JobGroup> groups_ = group_by_job(points_, results_);
  Json notes_ = Json::array();
  int64_t budget_left_ = detail_budget;
  int64_t details_left_ = 0;
};

Json tuning_place(const Json& table) {
  Swept swept;
  for (const auto& item : table["swept"].items()) swept.emplace_back(item.key(), item.value());
  std::string subject = table["collective"];
  subject += table.contains("measured") ? " as measured" : " on " + table["platform"].get<std::string>();
  return {{"chart", chart_title(subject, swept, true)}, {"nodes", table["nodes"]}, {"ranks", table["ranks"]}};
}

Json curve_row(const std::string& name, const Json& point, bool is_default) {
  Json row{{"name", name},
           {"size", point.value("size_bytes", Json())},
           {"time", point.value("time_s", Json())},
           {"busbw", point.value("busbw_GBps", Json())}};
  if (!point.value("time_low_s", Json()).is_null()) row["range"] = {point["time_low_s"], point["time_high_s"]};
  if (is_default) row["selector"] = true;
  if (row["time"].is_null()) row["problem"] = point.value("skipped", point.value("error", ""));
  return row;
}

// A job for each size that the table's curves have.
void add_jobs(const Json& table, Json& jobs) {
  std::map<int64_t, Json> rows_by_size;
  const auto add = [&](const Json& curve, bool is_default) {
    const std::string name = curve_name(curve, table) + (is_default ? " (default)" : "");
    for (const Json& point : curve["points"])
      rows_by_size[point["size_bytes"]].push_back(curve_row(name, point, is_default));
  };
  for (const Json& curve : table["curves"]) add(curve, false);
  add(table["default"], true);
  for (const auto& entry : rows_by_size) jobs.emplace_back(tuning_place(table))["rows"] = entry.second;
}

}  // namespace

std::string run_report(const std::vector<Request>& points, const std::vector<Result>& results) {
  if (!are_training_steps(results)) return page(RunPage(points, results).data());
  Json notes = Json::array();
  const Json training = training_pictures(points, results, notes);
  return page({{"notes", notes}, {"jobs", Json::array()}, {"tables", Json::array()}, {"training", training}});
}

std::string comparison_report(const Json& comparison, const std::vector<std::string>& remarks) {
  Json notes = Json::array();
  for (const Json& remark : thinned(remarks, row_budget / 8, "warnings", notes)) notes.push_back(remark);
  Json rows = Json::array();
  Json names = Json::object();
  for (const Json& point : comparison["points"]) {
    if (point["predicted_s"].is_null()) continue;
    const Json number = names.emplace(series_of(point), names.size()).first.value();
    const bool is_step = point.contains("step");
    const double factor =
        is_step ? 0 : bus_factor(as::collective().parse(Value::scalar(point["collective"])), point["ranks"]);
    rows.push_back({{"series", number},
                    {"size", point["size_bytes"]},
                    {"measured", point["measured_s"]},
                    {"predicted", point["predicted_s"]},
                    {"bus_bytes", is_step ? 0 : factor * point["buffer_bytes"].get<double>()},
                    {"slow", point["slow"]},
                    {"line", point["line"]}});
    if (!point["predicted_low_s"].is_null())
      rows.back()["range"] = {point["predicted_low_s"], point["predicted_high_s"]};
  }
  Json data{{"platform", comparison["points"][0]["platform"]}, {"slow_factor", slow_factor}, {"series", Json::array()}};
  for (const auto& name : names.items()) data["series"].push_back(name.key());
  for (const auto& [name, part] : parts_of(comparison)) {
    Json& summary = data["summaries"].emplace_back(Json{{"name", name}});
    for (const char* field : {"rows", "median_error", "p90_error", "bias", "slow_rows"})
      summary[field] = (*part)[field];
  }
  data["rows"] = thinned(rows, detail_budget, "rows", notes);
  return page({{"notes", notes}, {"jobs", Json::array()}, {"tables", Json::array()}, {"comparison", data}});
}

std::string diagnosis_report(const Diagnosis& diagnosis) {
  Json notes = Json::array();
  for (const Json& warning : thinned(diagnosis.warnings, row_budget / 8, "warnings", notes)) notes.push_back(warning);
  return page({{"notes", notes},
               {"jobs", Json::array()},
               {"tables", Json::array()},
               {"diagnosis", diagnosis_page_data(diagnosis)}});
}

std::string tuning_report(const Json& tables) {
  Json jobs = Json::array();
  Json summaries = Json::array();
  for (Json table : tables) {
    table["swept"]["tuned for"] = table["library"];
    // The curves of a table for many jobs are those of the first.
    const Json across = table.value("across", Json::object());
    for (const auto& item : across.items()) {
      const bool is_count = item.key() == "nodes" || item.key() == "ranks";
      (table.contains(item.key()) ? table : table["swept"])[item.key()] =
          is_count ? json_in(item.value()[0].get<std::string>()) : item.value()[0];
    }
    add_jobs(table, jobs);
    Json& ranges = summaries.emplace_back(tuning_place(table))["ranges"] = Json::array();
    for (const Json& range : table["ranges"]) ranges.emplace_back(range)["name"] = winner_in_table(range, table);
  }
  Json notes = Json::array();
  jobs = thinned(jobs, detail_budget, "sizes", notes);
  summaries = thinned(summaries, row_budget, "tables", notes);
  return page({{"terms", all_names<Term>()}, {"notes", notes}, {"jobs", jobs}, {"tables", summaries}});
}

}  // namespace collsim

#include "report/page.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "report/comparison.hpp"
#include "report/diagnosis.hpp"
#include "report/page_data.hpp"
#include "report/short_paths.hpp"
#include "report/tuning.hpp"

namespace collsim {
namespace {

// The curves of a table for many jobs are those of the first.
Json first_job_of(Json table) {
  const Json across = table.value("across", Json::object());
  for (const auto& item : across.items()) {
    const bool is_count = item.key() == "nodes" || item.key() == "ranks";
    (table.contains(item.key()) ? table : table["swept"])[item.key()] =
        is_count ? json_in(item.value()[0].get<std::string>()) : item.value()[0];
  }
  return table;
}

Json tuning_place(const Json& table) {
  Swept swept;
  for (const auto& item : table["swept"].items()) swept.emplace_back(item.key(), item.value());
  swept.emplace_back("tuned for", table["library"]);
  std::string subject = table["collective"];
  subject += table.contains("measured") ? " as measured" : " on " + table["platform"].get<std::string>();
  return {{"chart", chart_title(subject, swept, true)}, {"nodes", table["nodes"]}, {"ranks", table["ranks"]}};
}

// What tells the table from the others. The ranks count only where they do not follow from the nodes.
Json tuning_keys(const Json& table, const Json& tables) {
  const bool ranks_vary = std::ranges::any_of(tables, [&](const Json& other) {
    return table["nodes"].is_number() && other["nodes"].is_number() && other["ranks"].is_number() &&
           table["ranks"].is_number() &&
           other["ranks"].get<int64_t>() * table["nodes"].get<int64_t>() !=
               table["ranks"].get<int64_t>() * other["nodes"].get<int64_t>();
  });
  Json keys = Json::object();
  for (const std::string key : {"platform", "library", "collective", "nodes", "ranks"})
    if (!table[key].is_null() && (key != "ranks" || ranks_vary))
      keys[key] = table[key].is_string() ? table[key] : Json(table[key].dump());
  for (const auto& item : table["swept"].items())
    if (!table.contains(item.key())) keys[item.key()] = item.value();
  return keys;
}

// A job for each size that the table's curves have.
void add_jobs(const Json& table, size_t number, Json& jobs) {
  std::map<int64_t, Json> rows_by_size;
  const auto add = [&](const Json& curve, bool is_default) {
    const std::string name = curve_name(curve, table) + (is_default ? " (default)" : "");
    for (const Json& point : curve["points"])
      rows_by_size[point["size_bytes"]].push_back({{"name", name},
                                                   {"size", point["size_bytes"]},
                                                   {"time", point["time_s"]},
                                                   {"busbw", point["busbw_GBps"]},
                                                   {"dashed", is_default}});
  };
  for (const Json& curve : table["curves"]) add(curve, false);
  add(table["default"], true);
  for (const auto& entry : rows_by_size) jobs.push_back({{"table", number}, {"rows", entry.second}});
}

}  // namespace

std::string tuning_report(const Json& tables, const std::vector<std::string>& warnings) {
  const Json shortened = ShortPaths().in_all(tables);
  Json jobs = Json::array();
  Json summaries = Json::array();
  for (const Json& table : shortened) {
    Json summary = tuning_place(first_job_of(table));
    summary.update({{"number", summaries.size()}, {"keys", tuning_keys(table, shortened)}});
    summary.update(tuning_page_data(table));
    add_jobs(table, summaries.size(), jobs);
    summaries.push_back(summary);
  }
  Json notes = Json::array();
  const Json tuning{{"jobs", thinned(jobs, detail_budget, "sizes", notes)},
                    {"tables", thinned(summaries, row_budget, "tables", notes)}};
  return filled_page({{"notes", notes}, {"tuning", tuning}}, tuning_text(shortened), warnings);
}

std::string comparison_report(const Json& comparison, const std::vector<std::string>& warnings,
                              const std::vector<std::string>& findings) {
  const Json shortened = ShortPaths().in_all(comparison);
  Json notes = Json::array();
  Json data = comparison_page_data(shortened);
  data["findings"] = thinned(findings, row_budget / 8, "findings", notes);
  data["rows"] = thinned(data["rows"], detail_budget, "rows", notes);
  return filled_page({{"notes", notes}, {"comparison", data}}, comparison_text(shortened), warnings);
}

std::string diagnosis_report(const Diagnosis& diagnosis) {
  return filled_page({{"notes", Json::array()}, {"diagnosis", diagnosis_page_data(diagnosis)}},
                     render_diagnosis(diagnosis, Format::table), diagnosis.warnings);
}

}  // namespace collsim

#include "report/lists.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "report/fields.hpp"

namespace collsim {
namespace {

constexpr size_t most_detail_rows = 64;

std::vector<Column> titled_columns(const Json& rows) {
  std::vector<Column> columns = readable_columns(rows);
  std::ranges::transform(columns, columns.begin(), retitled);
  return columns;
}

Json field_of(const Json& object, const char* name) { return object.contains(name) ? object[name] : Json(); }

std::string steps_table(const Json& steps) {
  Json rows = Json::array();
  for (const Json& step : steps) {
    const bool computes = field_of(step, "collective").is_null();
    rows.push_back(
        {{"step", field_of(step, "name")},
         {"runs", computes ? Json("compute") : field_of(step, "collective")},
         {"algorithm", field_of(step, "selected")},
         {"groups", fmt::format("{} of {}", field_of(step, "groups").dump(), field_of(step, "group_size").dump())},
         {"size_bytes", field_of(step, "size_bytes")},
         {"start_s", field_of(step, "start_s")},
         {"time_s", field_of(step, "time_s")}});
    if (const Json dcn = field_of(step, "dcn"); !dcn.is_null())
      rows.back()["DCN"] = {{"sent_bytes", field_of(dcn, "transmitted_bytes")},
                            {"slack_s", field_of(dcn, "slack_s")},
                            {"stall_s", field_of(dcn, "stall_s")},
                            {"observed_s", field_of(dcn, "observed_s")},
                            {"Gb/s a rank", field_of(dcn, "required_Gbps")}};
  }
  std::vector<Column> columns = titled_columns(rows);
  for (const char* title : {"algorithm", "groups", "size", "start", "runs"})
    if (table_width(columns) > page_width) std::erase_if(columns, [&](const Column& c) { return c.title == title; });
  return text_table(columns);
}

std::string detail_table(const Json& list) {
  const Json shown(list.begin(), list.begin() + static_cast<ptrdiff_t>(std::min(list.size(), most_detail_rows)));
  std::string text = text_table(titled_columns(shown));
  if (list.size() > shown.size()) text += fmt::format("... {} more with --format json\n", list.size() - shown.size());
  return text;
}

}  // namespace

std::string list_tables(const Json& result) {
  std::string text = result.contains("steps") ? "\n" + steps_table(result["steps"]) : "";
  if (!result.contains("phases")) return text;
  for (const auto& field : result.items())
    if (field.value().is_array() && !field.value().empty() && field.key() != "steps")
      text += "\n" + field.key() + ":\n" + detail_table(field.value());
  return text;
}

}  // namespace collsim

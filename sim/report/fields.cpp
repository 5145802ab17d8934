#include "report/fields.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/units.hpp"

namespace collsim {
namespace {

void flatten(const Json& value, const std::string& path, std::vector<std::pair<std::string, const Json*>>& leaves) {
  if (!value.is_structured()) {
    leaves.emplace_back(path, &value);
    return;
  }
  for (const auto& item : value.items())
    flatten(item.value(), path.empty() ? item.key() : path + "." + item.key(), leaves);
}

}  // namespace

std::vector<std::pair<std::string, const Json*>> flattened(const Json& value) {
  std::vector<std::pair<std::string, const Json*>> leaves;
  flatten(value, "", leaves);
  return leaves;
}

std::string readable(const std::string& field, const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value;
  if (value.is_boolean()) return value ? "yes" : "no";
  if (field.ends_with("_s")) return to_string(Seconds(value.get<double>()));
  if (field.find("bytes") != field.npos) return to_string(Bytes(value.get<int64_t>()));
  if (!value.is_number_float()) return value.dump();
  const auto number = value.get<double>();
  return number > 0 && number < 0.1 ? fmt::format("{:.2g}", number) : fmt::format("{:.2f}", number);
}

std::vector<Column> readable_columns(const Json& objects) {
  std::vector<Column> columns;
  for (size_t row = 0; row < objects.size(); ++row)
    for (const auto& [path, value] : flattened(objects[row])) {
      auto column = std::ranges::find(columns, path, &Column::title);
      if (column == columns.end()) column = columns.insert(column, {path, std::vector<std::string>(objects.size())});
      column->cells[row] = readable(path, *value);
      column->is_number = column->is_number || value->is_number();
    }
  return columns;
}

Column retitled(Column column) {
  std::string& title = column.title;
  // A product's keys are told apart well enough without the name of their section.
  if (const size_t section = title.find("summa."); section != title.npos) title.replace(0, section + 6, "swept.");
  if (const size_t dot = title.find('.'); dot != title.npos) {
    const std::string group = title.substr(0, dot);
    if (group != "swept" && group != "settings") column.caption = group;
    title.erase(0, dot + 1);
  }
  if (title.ends_with("_GBps")) column.caption = "GB/s";
  for (const std::string_view suffix : {"_s", "_bytes", "_GBps"})
    if (title.ends_with(suffix)) title.erase(title.size() - suffix.size());
  return column;
}

}  // namespace collsim

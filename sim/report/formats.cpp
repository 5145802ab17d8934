#include "report/formats.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "core/names.hpp"
#include "report/table.hpp"
#include "run/result_json.hpp"

namespace collsim {
namespace {

std::string csv_text(std::string text) {
  // A spreadsheet would run text that starts like a formula.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(text.begin(), '\'');
  if (text.find_first_of(",\"\r\n") == text.npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

// The leaves of a JSON value, in order, each under its dotted path.
using Leaves = std::vector<std::pair<std::string, const Json*>>;

void flatten(const Json& value, const std::string& path, Leaves& leaves) {
  if (!value.is_structured()) {
    leaves.emplace_back(path, &value);
    return;
  }
  for (const auto& item : value.items())
    flatten(item.value(), path.empty() ? item.key() : path + "." + item.key(), leaves);
}

std::string csv(const Json& results) {
  std::vector<std::string> titles;
  std::map<std::string, size_t> position;
  std::vector<std::vector<std::string>> rows;
  for (const Json& result : results) {
    std::vector<std::string>& row = rows.emplace_back();
    Leaves leaves;
    flatten(result, "", leaves);
    for (const auto& [path, value] : leaves) {
      const auto [entry, is_new] = position.try_emplace(path, titles.size());
      if (is_new) titles.push_back(csv_text(path));
      row.resize(titles.size());
      if (!value->is_null()) row[entry->second] = value->is_string() ? csv_text(*value) : value->dump();
    }
  }
  std::string text = join(titles, ",") + "\n";
  for (std::vector<std::string>& row : rows) {
    row.resize(titles.size());
    text += join(row, ",") + "\n";
  }
  return text;
}

}  // namespace

std::string render(const std::vector<Result>& results, Format format) {
  return format == Format::table ? results_table(results) : render(to_json(results), format);
}

std::string render(const Json& rows, Format format) {
  return format == Format::csv ? csv(rows) : json_file({{"format", 1}, {"results", rows}});
}

}  // namespace collsim

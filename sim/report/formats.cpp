#include "report/formats.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "core/names.hpp"
#include "report/fields.hpp"
#include "report/table.hpp"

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

std::string csv(const Json& results) {
  std::vector<std::string> titles;
  std::map<std::string, size_t> position;
  std::vector<std::vector<std::string>> rows;
  for (const Json& result : results) {
    std::vector<std::string>& row = rows.emplace_back();
    for (const auto& [path, value] : flattened(result)) {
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

std::string render(const Json& results, Format format) {
  if (format == Format::table) return results_table(results);
  if (format == Format::csv) return csv(results);
  return json_file({{"format", 1}, {"results", results}});
}

}  // namespace collsim

#include "report/page_data.hpp"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/builtin.hpp"
#include "report/cases.hpp"
#include "report/short_paths.hpp"

namespace collsim {
namespace {

constexpr size_t longest_text = 2000;
constexpr size_t output_budget = 200'000;
constexpr int64_t warning_budget = 100'000;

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

Json first_lines(const std::string& output) {
  Json lines = Json::array();
  std::istringstream in(output);
  size_t used = 0;
  for (std::string line; std::getline(in, line); used += embeddable(line).size()) {
    if (used > output_budget) {
      lines.push_back("... The rest is too long for this page.");
      break;
    }
    lines.push_back(line);
  }
  return lines;
}

}  // namespace

// The page's files are its template, and what takes the place of each {{extension}} in it.
std::string filled_page(Json data, const std::string& output, const std::vector<std::string>& warnings) {
  data["warnings"] = thinned(warnings, warning_budget, "warnings", data["notes"]);
  data["output"] = first_lines(output);
  std::map<std::string_view, std::string> parts;
  for (const BuiltinFile& file : builtin_files())
    if (file.path.starts_with("sim/report/page/")) parts[file.path.substr(file.path.rfind('.') + 1)] += file.text;
  parts["json"] = embeddable(ShortPaths().in_all(std::move(data)));
  std::string text = parts["html"];
  for (const char* extension : {"css", "js", "json"}) {
    const std::string mark = std::string("{{") + extension + "}}";
    text.replace(text.find(mark), mark.size(), parts[extension]);
  }
  return text;
}

int64_t embedded_size(const Json& value) { return std::ssize(embeddable(value)); }

std::vector<size_t> spread(size_t count, size_t most) {
  std::vector<size_t> chosen(std::min(count, std::max<size_t>(1, most)));
  for (size_t i = 1; i < chosen.size(); ++i) chosen[i] = i * (count - 1) / (chosen.size() - 1);
  return chosen;
}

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

std::string chart_title(std::string subject, const Swept& swept, bool has_size) {
  for (const auto& entry : swept) {
    const std::string& key = entry.first;
    const bool is_axis = key == "nodes" || key == "ranks" || (has_size && (key == "size" || key == "count"));
    if (!is_axis && !chooses_algorithm(key) && key != "platform" && key != "collective")
      subject += ", " + key + " " + entry.second;
  }
  return subject;
}

Json page_table(const std::string& title, const std::vector<Column>& columns) {
  Json table{{"title", title}, {"columns", Json::array()}, {"rows", Json::array()}};
  for (const Column& column : columns) {
    table["columns"].push_back({{"title", column.caption.empty() ? column.title : column.caption + " " + column.title},
                                {"is_number", column.is_number}});
    for (size_t row = 0; row < column.cells.size(); ++row) table["rows"][row].push_back(column.cells[row]);
  }
  return table;
}

}  // namespace collsim

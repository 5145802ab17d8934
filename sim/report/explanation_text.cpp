#include "report/explanation_text.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "report/fields.hpp"
#include "run/critical_path.hpp"

namespace collsim {
namespace {

// A row for each of some things that have a `name` and `terms_s`. The rarer terms have a column only if they occur.
std::string split_table(const std::string& title, const Json& rows) {
  std::vector<Column> columns{{title}};
  std::vector<Seconds> totals(rows.size());
  for (const Json& row : rows) columns[0].cells.push_back(row["name"]);
  for (const Term term : all_values<Term>()) {
    Column column{name_of(term), {}, true};
    bool is_shown = term <= Term::waiting;
    for (size_t row = 0; row < rows.size(); ++row) {
      const Seconds time(rows[row]["terms_s"][column.title].get<double>());
      column.cells.push_back(time == Seconds() ? "-" : to_string(time));
      totals[row] += time;
      is_shown = is_shown || time > Seconds();
    }
    if (is_shown) columns.push_back(column);
  }
  Column& total = columns.emplace_back(Column{"total", {}, true});
  for (const Seconds time : totals) total.cells.push_back(to_string(time));
  if (table_width(columns) > page_width)
    std::erase_if(columns,
                  [&](const Column& column) { return std::ranges::count(column.cells, "-") == std::ssize(rows); });
  return text_table(columns);
}

std::string single_text(const Json& explained) {
  constexpr size_t indent = 18;
  Json rows = explained["phases"];
  if (rows.size() != 1) rows.push_back({{"name", "whole path"}, {"terms_s", explained["terms_s"]}});
  std::string text = fmt::format("-- {}: {}\n\n{}\n", explained["name"].get<std::string>(),
                                 readable("time_s", explained["time_s"]), split_table("critical path", rows));
  for (const auto& finding : explained["findings"].items()) {
    std::string topic = finding.key();
    std::ranges::replace(topic, '_', ' ');
    text += wrapped(fmt::format("{:<{}}{}", topic, indent, finding.value().get<std::string>()), indent);
  }
  return text;
}

}  // namespace

std::string explanation_text(const Json& cases) {
  std::vector<std::string> parts;
  for (const Json& answer : cases) {
    const Json& explanations = answer["explanations"];
    parts.push_back(wrapped("== " + answer["question"].get<std::string>(), 3));
    for (const Json& explained : explanations) parts.push_back(single_text(explained));
    for (const auto& item : answer["left_out"].items())
      parts.push_back(wrapped(fmt::format("-- {}: {}", item.key(), item.value().get<std::string>()), 3));
    if (explanations.size() > 1)
      parts.push_back("-- compared\n\n" + split_table("algorithm", explanations) + "\n" +
                      wrapped(answer["verdict"], 0));
  }
  return join(parts, "\n");
}

}  // namespace collsim

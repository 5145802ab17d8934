#include "libraries/logs/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/tokenizer.hpp>

#include "core/text.hpp"
#include "libraries/logs/lines.hpp"

namespace collsim::logs {

Cells cells_of(std::string_view line, char separator) {
  const std::string text(line);
  Cells cells;
  for (const std::string& cell : boost::tokenizer<boost::escaped_list_separator<char>>(
           text, boost::escaped_list_separator<char>("", std::string(1, separator), "\"")))
    // An apostrophe keeps a spreadsheet from running such text as a formula.
    cells.emplace_back(trimmed(cell).substr(cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? 1 : 0));
  return cells;
}

Cells titles_in(std::string_view line, char separator) {
  Cells titles = cells_of(line, separator);
  for (std::string& title : titles) {
    std::erase_if(title, [](char c) { return c == '(' || c == ')' || c == '[' || c == ']' || c == '#'; });
    if (const size_t micro = title.find("µ"); micro != std::string::npos) title.replace(micro, 2, "u");
    title = lower_case(title);
  }
  return titles;
}

std::vector<Record> records_after(const std::vector<std::string_view>& lines, size_t first, char separator,
                                  const Cells& titles, const std::function<bool(const Cells&)>& is_header,
                                  const std::string& file) {
  std::vector<Record> records;
  for (size_t i = first; i < lines.size(); ++i) {
    const int line = static_cast<int>(i) + 1;
    if (trimmed(lines[i]).starts_with('#')) continue;
    std::string text(lines[i]);
    for (auto quotes = std::ranges::count(text, '"'); quotes % 2 == 1; quotes += std::ranges::count(lines[i], '"')) {
      if (++i == lines.size()) throw InputError({file, line}, "a quotation mark is never closed");
      text.append(" ").append(lines[i]);
    }
    Cells cells = cells_of(text, separator);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty()) continue;
    if (const Cells again = titles_in(text, separator); is_header(again)) {
      if (again == titles) continue;
      throw InputError({file, line}, "this header differs from the first; put its table in a file of its own");
    }
    if (cells.size() > titles.size())
      throw InputError({file, line},
                       fmt::format("the row has {} cells, and the header {}", cells.size(), titles.size()));
    cells.resize(titles.size());
    records.push_back({line, std::move(cells)});
  }
  return records;
}

// 1,234 alone could be either, but beside 12,5 or 1234,567 it cannot.
bool has_decimal_commas(const std::vector<Record>& records, size_t column) {
  return std::ranges::any_of(records, [&](const Record& record) {
    const std::string& cell = record.cells[column];
    const size_t comma = cell.find(',');
    return comma != std::string::npos && std::ranges::count(cell, ',') == 1 && cell.find('.') == std::string::npos &&
           (cell.size() - comma != 4 || comma > 3 || cell[0] == '0');
  });
}

bool is_missing(const std::string& cell) {
  const std::string word = lower_case(cell);
  return word.empty() || word == "-" || word == "na" || word == "n/a" || word == "nan";
}

double time_in(std::string cell, const std::string& title, bool decimal_commas, const Location& where) {
  if (cell.find(decimal_commas ? '.' : ',') != std::string::npos)
    throw InputError(where, fmt::format("'{}' in {} could be read two ways; write times without grouping their digits, "
                                        "and with a decimal point",
                                        cell, title));
  std::ranges::replace(cell, ',', '.');
  const std::optional<double> time = number_in(cell);
  if (!time || *time < 0) throw InputError(where, fmt::format("{} needs a time, but has '{}'", title, cell));
  return *time;
}

std::optional<size_t> Table::column(std::string_view title) const {
  const auto found = std::ranges::find_if(titles, [&](const std::string& own) { return same_name(own, title); });
  return found == titles.end() ? std::nullopt : std::optional<size_t>(found - titles.begin());
}

Value Table::cell(const Record& record, std::string_view title) const {
  const std::optional<size_t> place = column(title);
  Value value = Value::scalar(place ? record.cells[*place] : "", {where.file, record.line});
  value.key = title;
  return value;
}

Seconds Table::seconds(const Record& record, std::string_view title) const {
  const size_t place = column(title).value();
  return Seconds(time_in(record.cells[place], titles[place], decimal_commas[place], {where.file, record.line}));
}

std::optional<Table> table_with(std::string_view title, std::string_view text, const std::string& file) {
  text = without_bom(text);
  const auto is_header = [&](const Cells& titles) {
    return titles.size() > 1 && std::ranges::any_of(titles, [&](const auto& own) { return same_name(own, title); });
  };
  const std::vector<std::string_view> lines = raw_lines(text);
  for (size_t i = 0; i < lines.size(); ++i)
    for (const char separator : cell_separators) {
      Table table{{file, static_cast<int>(i) + 1}, titles_in(lines[i], separator)};
      if (!is_header(table.titles)) continue;
      table.records = records_after(lines, i + 1, separator, table.titles, is_header, file);
      for (size_t column = 0; column < table.titles.size(); ++column) {
        if (const std::string& own = table.titles[column]; !own.empty() && table.column(own) != column)
          throw InputError(table.where, fmt::format("the column '{}' is repeated", own));
        table.decimal_commas.push_back(has_decimal_commas(table.records, column));
      }
      return table;
    }
  return std::nullopt;
}

}  // namespace collsim::logs

#include "report/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace collsim {
namespace {

constexpr size_t gap = 2;

std::string finished(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line + "\n";
}

std::string padded(const std::string& cell, const Column& column, size_t width) {
  return fmt::format(fmt::runtime(column.is_number ? "{:>{}}" : "{:<{}}"), cell, width) + std::string(gap, ' ');
}

// A caption and the neighbouring columns that share it.
struct ColumnGroup {
  std::string caption;
  std::vector<size_t> widths;

  size_t width() const { return std::reduce(widths.begin(), widths.end()) + gap * (widths.size() - 1); }
  // Over several columns, it is centred in a rule.
  std::string text() const {
    return widths.size() > 1 && !caption.empty() ? fmt::format("{:-^{}}", " " + caption + " ", width())
                                                 : fmt::format("{:>{}}", caption, width());
  }
};

// The first column of a group grows until the caption fits.
std::vector<ColumnGroup> groups_by_caption(const std::vector<Column>& columns) {
  std::vector<ColumnGroup> groups;
  for (const Column& column : columns) {
    if (groups.empty() || groups.back().caption != column.caption) groups.push_back({column.caption});
    groups.back().widths.push_back(column.width());
  }
  for (ColumnGroup& group : groups) group.widths[0] += group.text().size() - group.width();
  return groups;
}

}  // namespace

size_t Column::width() const {
  size_t widest = title.size();
  for (const std::string& cell : cells) widest = std::max(widest, cell.size());
  return widest;
}

bool Column::holds_only(const std::string& text) const {
  return std::ranges::all_of(cells, [&](const std::string& cell) { return cell.empty() || cell == text; });
}

bool Column::is_zero() const {
  return std::ranges::all_of(cells,
                             [](const std::string& cell) { return cell.find_first_not_of("0.") == cell.find(' '); });
}

std::vector<Column> without_zeros(std::vector<Column> columns) {
  std::erase_if(columns, [](const Column& column) { return column.is_zero(); });
  return columns;
}

void add_row(std::vector<Column>& columns, const std::vector<std::string>& cells) {
  for (size_t i = 0; i < cells.size(); ++i) columns[i].cells.push_back(cells[i]);
}

size_t table_width(const std::vector<Column>& columns) {
  size_t width = 0;
  for (const ColumnGroup& group : groups_by_caption(columns)) width += group.width() + gap;
  return width - gap;
}

std::string text_table(const std::vector<Column>& columns, const std::vector<bool>& starts_group) {
  if (columns.empty()) return "";
  std::string captions;
  std::string titles;
  std::vector<std::string> rows(columns[0].cells.size());
  auto column = columns.begin();
  for (const ColumnGroup& group : groups_by_caption(columns)) {
    captions += group.text() + std::string(gap, ' ');
    for (const size_t width : group.widths) {
      titles += padded(column->title, *column, width);
      for (size_t row = 0; row < rows.size(); ++row) rows[row] += padded(column->cells[row], *column, width);
      ++column;
    }
  }
  std::string text = finished(captions);
  if (text == "\n") text.clear();
  text += finished(titles);
  for (size_t row = 0; row < rows.size(); ++row)
    text += (row > 0 && row < starts_group.size() && starts_group[row] ? "\n" : "") + finished(rows[row]);
  return text;
}

std::string wrapped(const std::string& text, size_t indent) {
  std::string lines;
  std::string_view rest = text;
  for (size_t width = page_width;; width = page_width - indent) {
    size_t end = rest.find('\n');
    if (std::min(end, rest.size()) > width) end = std::min(end, rest.rfind(' ', width));
    lines.append(rest.substr(0, end)).append("\n");
    if (end == rest.npos) return lines;
    rest.remove_prefix(end + 1);
    lines.append(indent, ' ');
  }
}

}  // namespace collsim

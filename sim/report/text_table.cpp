#include "report/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>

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

// A caption that neighbours share is centred over them, in a rule.
std::string caption_line(const std::vector<Column>& columns) {
  std::string line;
  for (size_t first = 0, last = 0; first < columns.size(); first = last) {
    const std::string& caption = columns[first].caption;
    size_t width = 0;
    for (; last < columns.size() && columns[last].caption == caption; ++last) width += columns[last].width() + gap;
    const bool spans = last - first > 1 && !caption.empty();
    line +=
        spans ? fmt::format("{:-^{}}", " " + caption + " ", width - gap) : fmt::format("{:>{}}", caption, width - gap);
    line += std::string(gap, ' ');
  }
  return finished(line);
}

}  // namespace

size_t Column::width() const {
  size_t widest = title.size();
  for (const std::string& cell : cells) widest = std::max(widest, cell.size());
  return widest;
}

void add_row(std::vector<Column>& columns, const std::vector<std::string>& cells) {
  for (size_t i = 0; i < cells.size(); ++i) columns[i].cells.push_back(cells[i]);
}

size_t table_width(const std::vector<Column>& columns) {
  size_t width = 0;
  for (const Column& column : columns) width += column.width() + gap;
  // A caption may be wider than its columns.
  return std::max(width - gap, caption_line(columns).size() - 1);
}

std::string text_table(const std::vector<Column>& columns, const std::vector<bool>& starts_group) {
  if (columns.empty()) return "";
  std::string titles;
  std::vector<std::string> rows(columns[0].cells.size());
  for (const Column& column : columns) {
    const size_t width = column.width();
    titles += padded(column.title, column, width);
    for (size_t row = 0; row < rows.size(); ++row) rows[row] += padded(column.cells[row], column, width);
  }
  std::string text = caption_line(columns);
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

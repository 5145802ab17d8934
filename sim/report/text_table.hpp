#pragma once

#include <string>
#include <vector>

namespace collsim {

/// The width that text for a terminal keeps to.
constexpr size_t page_width = 100;

struct Column {
  std::string title;
  std::vector<std::string> cells;
  bool is_number = false;  ///< and so aligned to the right
  std::string caption;     ///< above the title: a unit, or what neighbouring columns have in common

  size_t width() const;
  /// Whether every cell is this text or blank.
  bool holds_only(const std::string& text) const;
  /// The same for 0, in any unit.
  bool is_zero() const;
};

/// One cell for each column.
void add_row(std::vector<Column>& columns, const std::vector<std::string>& cells);

std::vector<Column> without_zeros(std::vector<Column> columns);

size_t table_width(const std::vector<Column>& columns);

/// Aligned columns under their titles. A blank line precedes each row that `starts_group` marks.
std::string text_table(const std::vector<Column>& columns, const std::vector<bool>& starts_group = {});

/// Breaks at spaces to fit the page; lines after the first begin with `indent` spaces.
std::string wrapped(const std::string& text, size_t indent);

}  // namespace collsim

#pragma once

#include <array>
#include <functional>
#include <optional>

#include "core/units.hpp"
#include "core/value.hpp"

// CSV as spreadsheets and people write it.
namespace collsim::logs {

using Cells = std::vector<std::string>;

struct Record {
  int line = 0;
  Cells cells;
};

inline constexpr std::array cell_separators{',', ';', '\t', '|'};

Cells cells_of(std::string_view line, char separator);
/// In lower case and without brackets, so that "Time (us)" has the same name as time_us.
Cells titles_in(std::string_view line, char separator);

/// The rows from line `first` on, each as long as `titles`. A cell in quotes may run over several lines. Comments,
/// empty rows and repeats of the header are passed over. Throws InputError on a row that is too long, and on another
/// line that `is_header` takes for one.
std::vector<Record> records_after(const std::vector<std::string_view>& lines, size_t first, char separator,
                                  const Cells& titles, const std::function<bool(const Cells&)>& is_header,
                                  const std::string& file);

bool has_decimal_commas(const std::vector<Record>& records, size_t column);
/// Whether the cell says that there is no value, as "" and "n/a" do.
bool is_missing(const std::string& cell);
/// The number in a cell of a column of times. Throws InputError.
double time_in(std::string cell, const std::string& title, bool decimal_commas, const Location& where);

/// A table whose columns are found by their titles.
struct Table {
  Location where;  ///< of its header
  Cells titles;
  std::vector<Record> records;
  std::vector<bool> decimal_commas;  ///< by column

  std::optional<size_t> column(std::string_view title) const;
  /// Its text is empty if there is no such column.
  Value cell(const Record& record, std::string_view title) const;
  /// The column must exist. Throws InputError.
  Seconds seconds(const Record& record, std::string_view title) const;
};

/// The table under the first line that has that title. Throws InputError on a repeated title or a bad row.
std::optional<Table> table_with(std::string_view title, std::string_view text, const std::string& file);

}  // namespace collsim::logs

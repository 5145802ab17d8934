#pragma once

#include <concepts>
#include <functional>
#include <optional>

#include "algorithms/settings.hpp"
#include "core/json.hpp"
#include "report/text_table.hpp"

namespace collsim {

/// A value for people.
struct Cell {
  std::string text;
  bool is_number = false;
};

inline Cell cell_of(const Cell& cell) { return cell; }
Cell cell_of(const std::string& text);
Cell cell_of(const Setting& setting);
Cell cell_of(Seconds time);
Cell cell_of(Bytes size);
/// In GB/s, which the column's caption must say.
Cell cell_of(Rate rate);
Cell cell_of(double number);
Cell cell_of(bool flag);
Cell cell_of(std::signed_integral auto number) { return {std::to_string(number), true}; }
Cell cell_of(NamedEnum auto value) { return {name_of(value)}; }
template <class T>
Cell cell_of(const std::optional<T>& value) {
  return value ? cell_of(*value) : Cell();
}

/// `field` is a member of a row, or a function of one.
template <class Rows, class Field>
Column column_of(const Rows& rows, const std::string& title, Field field, const std::string& caption = "") {
  Column column{.title = title, .caption = caption};
  for (const auto& row : rows) {
    const Cell cell = cell_of(std::invoke(field, row));
    column.cells.push_back(cell.text);
    column.is_number = column.is_number || cell.is_number;
  }
  return column;
}

/// The same for a field of a part that a row may lack, as a result may lack `summa`.
template <class Rows, class Part, class Field>
Column column_of_part(const Rows& rows, const std::string& title, Part part, Field field,
                      const std::string& caption = "") {
  const auto field_of_part = [&](const auto& row) {
    const auto& whole = std::invoke(part, row);
    return whole ? std::optional(std::invoke(field, *whole)) : std::nullopt;
  };
  return column_of(rows, title, field_of_part, caption);
}

/// A JSON value for people, in the unit that its field's name implies: `time_s`, `size_bytes`.
std::string readable(const std::string& field, const Json& value);

}  // namespace collsim

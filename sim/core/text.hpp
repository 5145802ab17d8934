#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace collsim {

/// Without the spaces, tabs and carriage returns at its ends.
std::string_view trimmed(std::string_view text);

/// Without the byte-order mark with which Windows begins a file in UTF-8.
std::string_view without_bom(std::string_view text);

/// Split at LF, CRLF or CR.
std::vector<std::string_view> raw_lines(std::string_view text);

/// Nothing unless the whole word is such a number.
template <class Number>
std::optional<Number> whole_word_as(std::string_view word) {
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

/// "1 node", "2 nodes".
std::string counted(size_t count, const std::string& noun);

/// Appends the text unless it is there already.
void add_once(std::vector<std::string>& texts, const std::string& text);

}  // namespace collsim

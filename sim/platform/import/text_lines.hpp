#pragma once

#include <algorithm>
#include <string_view>

#include "core/error.hpp"
#include "core/text.hpp"

namespace collsim {

constexpr std::string_view blanks = " \t\r";

/// Steps through the lines of a file, without copying them.
class TextLines {
 public:
  TextLines(std::string_view text, const std::string& path)
      : rest_(without_bom(text)), line_end_(text.find('\n') == text.npos ? '\r' : '\n'), where_{path} {}

  bool next() {
    if (rest_.empty()) return false;
    const size_t end = std::min(rest_.find(line_end_), rest_.size() - 1);
    line_ = trimmed(rest_.substr(0, rest_[end] == line_end_ ? end : end + 1));
    rest_.remove_prefix(end + 1);
    ++where_.line;
    return true;
  }

  /// Without the blanks at its ends.
  std::string_view text() const { return line_; }
  const Location& where() const { return where_; }
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(where_, cause); }

 private:
  std::string_view rest_;
  std::string_view line_;
  char line_end_;
  Location where_;
};

}  // namespace collsim

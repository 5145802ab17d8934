#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/names.hpp"
#include "core/text.hpp"

namespace collsim::logs {

using Words = std::vector<std::string_view>;

/// A line of a log, without what launchers and terminals add to it.
struct Line {
  int number = 0;
  std::string text;

  /// Split at white space, and at the bars of a boxed table.
  Words words() const;
  bool has(std::string_view part) const { return text.find(part) != std::string::npos; }
  /// The word that follows `label`, or nothing.
  std::string_view after(std::string_view label) const;
};

/// A command that goes on after a backslash becomes one line.
std::vector<Line> clean_lines(std::string_view text);

/// Without the empty ones.
Words parts_between(std::string_view text, char separator);
/// These two take the whole word, or give nothing.
std::optional<int64_t> integer_in(std::string_view word);
std::optional<double> number_in(std::string_view word);

}  // namespace collsim::logs

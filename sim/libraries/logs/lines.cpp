#include "libraries/logs/lines.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace collsim::logs {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::string_view separators = " \t|";
constexpr std::string_view digits = "0123456789";

// Colours, and Open MPI's "[1,0]<stdout>:", which it also puts wherever a line was flushed.
std::string without_marks(std::string_view line) {
  std::string text;
  for (size_t i = 0; i < line.size(); ++i) {
    const std::string_view rest = line.substr(i);
    if (rest.starts_with("\x1b[")) {
      i += std::min(rest.find_first_not_of("0123456789;", 2), rest.size());
    } else if (rest.starts_with("<stdout>:") || rest.starts_with("<stderr>:")) {
      if (text.ends_with(']')) text.erase(std::min(text.rfind('['), text.size()));
      text += ' ';
      i += rest.find(':');
    } else if (rest.starts_with("\xc2\xa0")) {  // a web page's unbreakable space
      text += ' ';
      ++i;
    } else {
      text += line[i];
    }
  }
  return text;
}

// A rank's or a host's label ("12:", "node3:", "[0]", "[rank0]:"), a time stamp, or a quotation mark.
size_t prefix_length(std::string_view text) {
  if (text.starts_with('[')) {
    const size_t end = text.find(']');
    return end == text.npos ? 0 : end + (text.substr(end).starts_with("]:") ? 2 : 1);
  }
  const std::string_view word = text.substr(0, text.find_first_of(blanks));
  const bool is_label = word.ends_with(':') && word.find_first_of(digits) != word.npos;
  const bool is_stamp = word.find_first_of(digits) == 0 && word.find_first_not_of("0123456789-:.,+TZ") == word.npos &&
                        (std::ranges::count(word, '-') >= 2 || std::ranges::count(word, ':') >= 2);
  return is_label || is_stamp || word == ">" ? word.size() : 0;
}

Words split_at(std::string_view text, std::string_view any_of) {
  Words found;
  for (size_t start = text.find_first_not_of(any_of); start != text.npos;) {
    const size_t end = text.find_first_of(any_of, start);
    found.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(any_of, end);
  }
  return found;
}

}  // namespace

Words Line::words() const { return split_at(text, separators); }

std::string_view Line::after(std::string_view label) const {
  const size_t at = text.find(label);
  if (at == std::string::npos) return {};
  const std::string_view rest = trimmed(std::string_view(text).substr(at + label.size()));
  const std::string_view word = rest.substr(0, rest.find_first_of(blanks));
  return word.substr(0, word.find_last_not_of(".,;") + 1);
}

std::vector<Line> clean_lines(std::string_view text) {
  std::vector<Line> lines;
  int number = 0;
  for (const std::string_view raw : raw_lines(text)) {
    const std::string unmarked = without_marks(raw);
    std::string_view rest = trimmed(unmarked);
    while (const size_t length = prefix_length(rest)) rest = trimmed(rest.substr(length));
    ++number;
    if (rest.empty()) continue;
    if (!lines.empty() && lines.back().text.ends_with(" \\")) {
      lines.back().text.pop_back();
      lines.back().text += rest;
    } else {
      lines.push_back({number, std::string(rest)});
    }
  }
  return lines;
}

Words parts_between(std::string_view text, char separator) { return split_at(text, {&separator, 1}); }

std::optional<int64_t> integer_in(std::string_view word) { return whole_word_as<int64_t>(word); }

std::optional<double> number_in(std::string_view word) {
  const std::optional<double> number = whole_word_as<double>(word);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace collsim::logs

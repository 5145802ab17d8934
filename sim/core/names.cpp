#include "core/names.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace collsim {
namespace {

std::string folded(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return letters;
}

size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

bool same_name(std::string_view a, std::string_view b) { return a == b || folded(a) == folded(b); }

std::string suggestion(std::string_view given, const std::vector<std::string>& valid) {
  if (valid.empty()) return "there are none";
  if (given.starts_with("\u201c") || given.starts_with("\u2018"))
    return "its quotes are curly ones, so type them again";
  const auto distance = [typed = folded(given)](const std::string& name) { return edit_distance(typed, folded(name)); };
  const std::string& nearest = *std::ranges::min_element(valid, {}, distance);
  if (distance(nearest) <= std::max<size_t>(2, given.size() / 3)) return "did you mean '" + nearest + "'?";
  return "choose from " + join(valid, ", ");
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) text.append(i > 0 ? separator : "").append(parts[i]);
  return text;
}

}  // namespace collsim

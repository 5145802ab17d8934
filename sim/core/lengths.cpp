#include "core/lengths.hpp"

#include <fmt/core.h>

#include <charconv>

#include "core/parse.hpp"

namespace collsim {

std::vector<int> parse_lengths(const Value& value, size_t fewest, size_t most, int largest,
                               const std::string& expected) {
  std::string text = parse_text(value);
  std::erase(text, ' ');
  std::vector<int> lengths;
  int64_t product = 1;
  for (size_t begin = 0; begin <= text.size();) {
    const size_t end = std::min(text.find_first_of("xX", begin), text.size());
    const auto [rest, error] = std::from_chars(text.data() + begin, text.data() + end, lengths.emplace_back());
    if (error != std::errc() || rest != text.data() + end) value.fail_expecting(expected);
    product *= lengths.back();
    if (product < 1 || product > largest)
      value.fail_expecting(fmt::format("lengths that multiply to 1 to {}", largest));
    begin = end + 1;
  }
  if (lengths.size() < fewest || lengths.size() > most) value.fail_expecting(expected);
  return lengths;
}

}  // namespace collsim

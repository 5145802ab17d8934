#include "core/lengths.hpp"

#include <fmt/core.h>

#include "core/parse.hpp"
#include "core/text.hpp"

namespace collsim {

std::vector<int> parse_lengths(const Value& value, size_t fewest, size_t most, int largest,
                               const std::string& expected) {
  std::string text = parse_text(value);
  std::erase(text, ' ');
  std::vector<int> lengths;
  int64_t product = 1;
  for (size_t begin = 0; begin <= text.size();) {
    const size_t end = std::min(text.find_first_of("xX", begin), text.size());
    const std::optional<int> length = whole_word_as<int>(text.substr(begin, end - begin));
    if (!length) value.fail_expecting(expected);
    product *= lengths.emplace_back(*length);
    if (product < 1 || product > largest)
      value.fail_expecting(fmt::format("lengths that multiply to 1 to {}", largest));
    begin = end + 1;
  }
  if (lengths.size() < fewest || lengths.size() > most) value.fail_expecting(expected);
  return lengths;
}

}  // namespace collsim

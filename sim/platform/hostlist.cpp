#include "platform/hostlist.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/names.hpp"
#include "core/parse.hpp"

namespace collsim {
namespace {

using Names = std::vector<std::string>;

constexpr const char* digits = "0123456789";
constexpr size_t max_digits = 18;
constexpr size_t max_name_length = 255;

std::string padded(int64_t number, size_t width) { return fmt::format("{:0{}}", number, width); }

class HostlistReader {
 public:
  HostlistReader(const Value& list, Names& names) : list_(list), text_(parse_text(list)), names_(names) {}

  void read() {
    while ((at_ = text_.find_first_not_of(separators, at_)) != text_.npos) {
      const Names names = read_pattern();
      names_.insert(names_.end(), names.begin(), names.end());
    }
  }

 private:
  static constexpr std::string_view separators = ", \t\n";

  [[noreturn]] void fail(const std::string& cause) const {
    constexpr size_t most_quoted = 60;
    const size_t start = at_ > most_quoted ? at_ - most_quoted : 0;
    list_.fail(
        fmt::format("bad host list '{}{}': {}", start > 0 ? "..." : "", text_.substr(start, 2 * most_quoted), cause));
  }

  void require_room(uint64_t names) const {
    if (names_.size() + names > max_hostlist_names) fail(fmt::format("it has more than {} names", max_hostlist_names));
  }

  bool take(char c) {
    if (at_ == text_.size() || text_[at_] != c) return false;
    ++at_;
    return true;
  }

  Names read_pattern() {
    Names names{""};
    while (at_ < text_.size() && separators.find(text_[at_]) == separators.npos) {
      const Names endings = take('[') ? read_ranges() : Names{read_literal()};
      require_room(names.size() * endings.size());
      if (names.back().size() + endings.back().size() > max_name_length)
        fail(fmt::format("a name is longer than {} characters", max_name_length));
      Names longer;
      longer.reserve(names.size() * endings.size());
      for (const std::string& name : names)
        for (const std::string& ending : endings) longer.push_back(name + ending);
      names = std::move(longer);
    }
    return names;
  }

  std::string read_literal() {
    const size_t start = at_;
    for (; at_ < text_.size() && text_[at_] != '[' && separators.find(text_[at_]) == separators.npos; ++at_) {
      const char c = text_[at_];
      if (c == ']') fail("a ']' has no '['");
      if (c < ' ' || c > '~') fail("it has a character that is not printable ASCII");
      if (c == '=' || c == '>' || c == '"') fail(fmt::format("a name cannot hold '{}'", c));
    }
    return text_.substr(start, at_ - start);
  }

  Names read_ranges() {
    if (text_.find(']', at_) == text_.npos) fail("a '[' is never closed");
    Names numbers;
    do {
      const std::string low = read_number();
      const std::string high = take('-') ? read_number() : low;
      const int64_t first = std::stoll(low);
      const int64_t last = std::stoll(high);
      if (last < first) fail(fmt::format("the range {}-{} runs backwards", low, high));
      require_room(numbers.size() + (last - first + 1));
      for (int64_t number = first; number <= last; ++number) numbers.push_back(padded(number, low.size()));
    } while (take(','));
    if (!take(']')) fail(only_numbers);
    return numbers;
  }

  std::string read_number() {
    while (take(' ')) continue;
    const size_t start = at_;
    at_ = text_.find_first_not_of(digits, at_);
    if (at_ == start) fail(only_numbers);
    if (at_ - start > max_digits) fail(fmt::format("a number has more than {} digits", max_digits));
    return text_.substr(start, at_ - start);
  }

  static constexpr const char* only_numbers = "brackets hold numbers and ranges, as in cn[01-03,07]";

  const Value& list_;
  std::string text_;
  size_t at_ = 0;
  Names& names_;
};

// A name, parted round its last number.
struct NumberedName {
  std::string_view prefix;
  std::string number;
  std::string_view suffix;

  explicit NumberedName(std::string_view name) : prefix(name) {
    const size_t end = name.find_last_of(digits) + 1;
    const size_t start = name.substr(0, end).find_last_not_of(digits) + 1;
    if (start == end || end - start > max_digits) return;
    prefix = name.substr(0, start);
    number = name.substr(start, end - start);
    suffix = name.substr(end);
  }

  bool folds_with(const NumberedName& other) const {
    return !number.empty() && !other.number.empty() && prefix == other.prefix && suffix == other.suffix;
  }
};

std::string fold_numbers(const Names& numbers) {
  Names ranges;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() &&
           numbers[last + 1] == padded(std::stoll(numbers[last]) + 1, numbers[first].size()))
      ++last;
    ranges.push_back(last == first ? numbers[first] : numbers[first] + "-" + numbers[last]);
  }
  return join(ranges, ",");
}

}  // namespace

Names expand_hostlist(const Value& list) {
  Names names;
  if (!list.is_list()) HostlistReader(list, names).read();
  for (const Value& item : list.items) HostlistReader(item, names).read();
  if (names.empty()) list.fail_expecting("a host list, such as cn[01-03,07]");
  return names;
}

std::string fold_hostlist(const Names& names) {
  Names patterns;
  for (size_t i = 0; i < names.size(); ++i) {
    const NumberedName first(names[i]);
    Names numbers{first.number};
    while (i + 1 < names.size() && first.folds_with(NumberedName(names[i + 1])))
      numbers.push_back(NumberedName(names[++i]).number);
    patterns.push_back(
        numbers.size() == 1 ? names[i] : fmt::format("{}[{}]{}", first.prefix, fold_numbers(numbers), first.suffix));
  }
  return join(patterns, ",");
}

std::string brief_hostlist(const Names& names) {
  constexpr size_t longest = 60;
  constexpr size_t shown = 3;
  std::string whole = fold_hostlist(names);
  if (whole.size() <= longest || names.size() <= shown) return whole;
  return fmt::format("{} and {} more", fold_hostlist({names.begin(), names.begin() + shown}), names.size() - shown);
}

bool natural_less(const std::string& a, const std::string& b) {
  const auto is_digit = [](char c) { return '0' <= c && c <= '9'; };
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  const auto digits_a = std::find_if_not(in_a, a.end(), is_digit) - in_a;
  const auto digits_b = std::find_if_not(in_b, b.end(), is_digit) - in_b;
  return digits_a != digits_b ? digits_a < digits_b : a < b;
}

}  // namespace collsim

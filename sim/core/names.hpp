#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace collsim {

std::string lower_case(std::string_view text);

/// Equality that overlooks letter case and separators: `all_reduce` is `AllReduce`.
bool same_name(std::string_view a, std::string_view b);

/// How to end a message about the unknown name `given`: the nearest valid name, or else all of them.
std::string suggestion(std::string_view given, const std::vector<std::string>& valid);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// An enum gets its spelling from a function beside it, `names_of(Enum)`, that lists its values' names in order.
template <class Enum>
concept NamedEnum = requires(Enum value) {
  names_of(value);
};

template <NamedEnum Enum>
std::string name_of(Enum value) {
  return names_of(value)[static_cast<size_t>(value)];
}

template <NamedEnum Enum>
std::vector<std::string> all_names() {
  const auto names = names_of(Enum{});
  return {names.begin(), names.end()};
}

template <NamedEnum Enum>
std::vector<Enum> all_values() {
  std::vector<Enum> values;
  for (size_t i = 0; i < names_of(Enum{}).size(); ++i) values.push_back(static_cast<Enum>(i));
  return values;
}

}  // namespace collsim

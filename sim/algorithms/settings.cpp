#include "algorithms/settings.hpp"

namespace collsim {

std::string to_string(const Setting& setting) {
  const auto* word = std::get_if<std::string>(&setting);
  return word ? *word : std::to_string(std::get<int64_t>(setting));
}

std::string to_string(const Settings& settings) {
  std::vector<std::string> pairs;
  for (const auto& [name, setting] : settings) pairs.push_back(name + "=" + to_string(setting));
  return join(pairs, " ");
}

Parameter Parameter::one_of(const std::string& name, const std::vector<std::string>& words, const std::string& fallback,
                            const std::string& help) {
  const Type<size_t> position = as::one_of(words, name);
  const auto parse = [=](const Value& value) { return words[position.parse(value)]; };
  return {name, {position.description, parse, false, position.hints}, fallback, help};
}

Parameter Parameter::integer(const std::string& name, int least, int most, int fallback, const std::string& help) {
  const Type<int> type = as::integer(least, most);
  return {name, {type.description, type.parse}, fallback, help};
}

Parameter Parameter::size(const std::string& name, Bytes fallback, const std::string& help) {
  return {name, {"a size", [](const Value& value) { return parse_size(value).value(); }}, fallback.value(), help};
}

}  // namespace collsim

#pragma once

#include <map>
#include <string>
#include <variant>

#include "core/keys.hpp"

namespace collsim {

using Setting = std::variant<int64_t, std::string>;

std::string to_string(const Setting& setting);

/// The values of an algorithm's parameters, by name.
class Settings : public std::map<std::string, Setting> {
 public:
  using map::map;

  int64_t number(const std::string& name) const { return std::get<int64_t>(at(name)); }
  const std::string& word(const std::string& name) const { return std::get<std::string>(at(name)); }
};

/// "radix=4 segment=8192"
std::string to_string(const Settings& settings);

/// A parameter of an algorithm.
struct Parameter {
  std::string name;
  Type<Setting> type;
  Setting fallback;
  std::string help;

  static Parameter one_of(const std::string& name, const std::vector<std::string>& words, const std::string& fallback,
                          const std::string& help);
  static Parameter integer(const std::string& name, int least, int most, int fallback, const std::string& help);
  /// Held as a number of bytes.
  static Parameter size(const std::string& name, Bytes fallback, const std::string& help);
};

}  // namespace collsim

#pragma once

#include <optional>
#include <string>

namespace collsim {

/// An everyday mistake in a YAML text, in the words of whoever typed it.
struct YamlMistake {
  int line = 0;
  std::string cause;
};

/// What is likely to have made the parser give up on `failed_line`. The mistake itself may be on an earlier one.
std::optional<YamlMistake> find_yaml_mistake(const std::string& text, int failed_line);

}  // namespace collsim

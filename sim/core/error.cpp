#include "core/error.hpp"

namespace collsim {

std::string to_string(const Location& where) {
  std::string text = where.file;
  if (where.line > 0) text += ":" + std::to_string(where.line);
  if (where.column > 0) text += ":" + std::to_string(where.column);
  return text;
}

InputError::InputError(const Location& where, const std::string& cause)
    : std::runtime_error(where.file.empty() ? cause : to_string(where) + ": " + cause) {}

}  // namespace collsim

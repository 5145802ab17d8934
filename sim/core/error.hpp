#pragma once

#include <stdexcept>
#include <string>

namespace collsim {

/// Where a piece of input stands. Line 0 means the whole file, or a source without lines.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
  bool on_command_line = false;
};

/// "file:line:column", as far as they are known.
std::string to_string(const Location& where);

/// The input is unusable.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const Location& where, const std::string& cause);
};

/// The input is sound, but this algorithm cannot run on it. A sweep skips the point.
class NotApplicable : public InputError {
 public:
  using InputError::InputError;
};

/// A schedule or a buffer layout is wrong.
class CheckError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace collsim

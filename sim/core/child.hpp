#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

namespace collsim {

/// A function running in a forked process, which keeps its global state and its crashes to itself.
/// The child dies with its parent.
class Child {
 public:
  explicit Child(const std::function<std::string()>& work);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Becomes readable, for poll(), when the child has answered or died.
  int descriptor() const { return pipe_; }

  /// Waits for what the function returned. What it threw is thrown again here, as the same class if it is one of
  /// core/error.hpp; a child that died gives a std::runtime_error.
  std::string result();

 private:
  pid_t pid_ = 0;
  int pipe_ = -1;
};

}  // namespace collsim

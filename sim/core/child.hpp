#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

namespace collsim {

/// A forked process that answers requests, and keeps its global state and its crashes to itself.
/// It dies with this object, or with its parent.
class Worker {
 public:
  explicit Worker(const std::function<std::string(const std::string& request)>& serve);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Becomes readable, for poll(), when the process has answered or died.
  int descriptor() const { return socket_; }

  void ask(const std::string& request);
  /// Waits for what the function returned. What it threw is thrown again here, as the same class if it is one of
  /// core/error.hpp or std::bad_alloc; a process that died gives a std::runtime_error.
  std::string result();

 private:
  pid_t pid_ = 0;
  int socket_ = -1;
};

/// A worker with one job.
class Child : public Worker {
 public:
  explicit Child(const std::function<std::string()>& work) : Worker([&](const std::string&) { return work(); }) {
    ask("");
  }
};

}  // namespace collsim

#pragma once

#include <chrono>
#include <string>
#include "core/progress.hpp"

namespace collsim::cli {

/// A bar with the time left, on standard error if that is a terminal. It is wiped when the object goes.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { draw(""); }

  /// For SweepOptions::progress.
  auto listener() {
    return [this](size_t done, size_t total) { show(done, total); };
  }

  /// For a single point, once it has taken a second.
  ProgressListener point_listener() {
    return [this](const char* activity, std::optional<double> share) { show(activity, share); };
  }

 private:
  void show(size_t done, size_t total);
  void show(const char* activity, std::optional<double> share);
  void draw(const std::string& line);

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string shown_;
};

}  // namespace collsim::cli

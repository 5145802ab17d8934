#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

namespace collsim::cli {

void ProgressBar::show(size_t done, size_t total) {
  constexpr size_t width = 30;
  std::string line = fmt::format("[{:<{}}] {}/{} points", std::string(width * done / total, '='), width, done, total);
  if (done > 0) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    const auto left = static_cast<int64_t>(std::ceil((elapsed * (total - done) / done).count()));
    line += fmt::format(", {}:{:02}:{:02} left", left / 3600, left / 60 % 60, left % 60);
  }
  draw(line);
}

void ProgressBar::draw(const std::string& line) {
  if (line == shown_ || !isatty(STDERR_FILENO)) return;
  shown_ = line;
  std::fprintf(stderr, "\r%s\033[K", line.c_str());
}

}  // namespace collsim::cli

#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

namespace collsim::cli {
namespace {

std::string bar(double share) {
  constexpr size_t width = 30;
  return fmt::format("[{:<{}}]", std::string(static_cast<size_t>(width * share), '='), width);
}

}  // namespace

void ProgressBar::show(const char* activity, std::optional<double> share) {
  const auto seconds = (std::chrono::steady_clock::now() - start_) / std::chrono::seconds(1);
  if (seconds == 0) return;
  const std::string percent = share ? fmt::format(" {:.0f} %", std::floor(100 * *share)) : "";
  draw(fmt::format("{} {}{}, {} s so far", bar(share.value_or(0)), activity, percent, seconds));
}

void ProgressBar::show(size_t done, size_t total) {
  std::string line =
      fmt::format("{} {}/{} points", bar(static_cast<double>(done) / static_cast<double>(total)), done, total);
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

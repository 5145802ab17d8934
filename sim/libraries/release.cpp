#include "libraries/release.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <filesystem>

#include "core/error.hpp"

namespace collsim {
namespace {

std::string first_line_from(const std::string& command) {
  std::array<char, 4096> line{};
  if (FILE* const output = popen((command + " </dev/null 2>/dev/null").c_str(), "r")) {
    if (!std::fgets(line.data(), line.size(), output)) line[0] = 0;
    pclose(output);
  }
  const std::string text = line.data();
  return text.substr(0, text.find('\n'));
}

}  // namespace

std::string to_string(Release release) {
  return fmt::format("{}.{}{}", release.major, release.minor,
                     release.patch > 0 ? "." + std::to_string(release.patch) : "");
}

std::optional<Release> release_in(const std::string& text) {
  Release release;
  const size_t first = text.find_first_of("0123456789");
  if (first == text.npos) return std::nullopt;
  const char* next = text.c_str() + first;
  for (int* number : {&release.major, &release.minor, &release.patch}) {
    next = std::from_chars(next, text.c_str() + text.size(), *number).ptr;
    if (*next++ != '.') break;
  }
  return release;
}

std::optional<Installation> find_installation(const std::string& program, const std::string& arguments) {
  const std::string path = first_line_from("command -v " + program);
  if (path.empty()) return std::nullopt;
  const std::optional<Release> release = release_in(first_line_from(shell_word(path) + " " + arguments));
  if (!release) throw InputError({path}, "this program prints no release; state the library's with --release");
  return Installation{std::filesystem::absolute(path), *release};
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("/.-_=%+").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  // A control character would end a comment that holds the word.
  for (const unsigned char c : text)
    quoted += c == '\'' ? "'\\''" : std::iscntrl(c) ? fmt::format("'$'\\x{:02x}''", c) : std::string(1, c);
  return quoted + "'";
}

}  // namespace collsim

#pragma once

#include <compare>
#include <optional>
#include <string>

namespace collsim {

/// A library's release number.
struct Release {
  int major = 0;
  int minor = 0;
  int patch = 0;  ///< 0 if it was not given, which promises the least

  friend auto operator<=>(Release, Release) = default;
};

/// As "4.1" or "4.1.8".
std::string to_string(Release release);

/// The first such number in a text.
std::optional<Release> release_in(const std::string& text);

/// A library on this computer.
struct Installation {
  std::string program;  ///< the absolute path of the program that named the release
  Release release;
};

/// Runs the first `program` on PATH, and reads the release from what it prints. Nothing if there is no such program.
/// Throws InputError if it prints no release.
std::optional<Installation> find_installation(const std::string& program, const std::string& arguments = "");

/// The text as one word of a shell's command line.
std::string shell_word(const std::string& text);

}  // namespace collsim

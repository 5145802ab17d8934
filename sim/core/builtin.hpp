#pragma once

#include <string_view>
#include <vector>

namespace collsim {

/// A file of the source tree that the build embeds.
struct BuiltinFile {
  std::string_view path;
  std::string_view text;
};

/// Sorted by path.
const std::vector<BuiltinFile>& builtin_files();

}  // namespace collsim

#pragma once

#include <string>
#include <vector>

namespace collsim {

/// Where an imported platform differs from the file that it comes from. Each remark is kept once.
struct Remarks {
  std::vector<std::string> assumptions;  ///< what the file does not say
  std::vector<std::string> omissions;    ///< what the file says, and the platform does not

  void assume(const std::string& what);
  void omit(const std::string& what);
  /// The platform file's first lines: these remarks as comments, `format` and `description`.
  std::string heading(const std::string& source) const;
};

/// A line of a platform file, with the reason if its value is assumed.
std::string remarked_line(const std::string& entry, const std::string& assumed = "");

}  // namespace collsim

#pragma once

#include <string>
#include <vector>

#include "core/json.hpp"

namespace collsim {

/// A report is passed on to others, so it must not show where its author keeps files. This cuts the absolute paths of
/// the files that the process has read to their names, with as many folders as it takes to tell them apart.
class ShortPaths {
 public:
  ShortPaths();

  std::string in(std::string text) const;
  /// In every string of the value.
  Json in_all(Json value) const;

 private:
  std::vector<std::string> folders_;  ///< to be dropped; the longest is first
};

}  // namespace collsim

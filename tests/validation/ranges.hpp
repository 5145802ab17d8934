#pragma once

#include "sites.hpp"

namespace collsim::validation {

/// The table of docs/ranges.md, from the healthy sites but the one that is named.
ErrorTable learn_errors(const std::vector<Site>& sites, const std::string& left_out = "");

std::string error_table(const ErrorTable& errors);

/// How well ranges hold their measurements.
struct Coverage {
  int inside = 0;
  std::vector<double> widths;  ///< each range's upper end over its lower one

  void add(const std::vector<Sample>& samples, const ErrorTable& errors);
  double percent() const { return 100.0 * inside / static_cast<double>(widths.size()); }
  bool is_as_promised() const { return percent() >= 85 && percent() <= 95; }
};

}  // namespace collsim::validation

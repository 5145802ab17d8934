#pragma once

#include <optional>
#include <string>
#include <vector>

namespace collsim::validation {

/// A line of the table. Its figures are in percent, and less is better.
struct Figure {
  std::string machine;
  std::string name;
  size_t rows = 0;
  double before = 0;
  double value = 0;
  std::string remark;
  std::optional<double> target;
};

std::string markdown_table(const std::vector<Figure>& figures);

/// Complaints about figures that are over a point worse than in the table on `page`, or that only one of the two has.
std::vector<std::string> regressions(const std::string& page, const std::vector<Figure>& figures);

}  // namespace collsim::validation

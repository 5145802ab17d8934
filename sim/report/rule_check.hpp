#pragma once

#include "calibration/comparison.hpp"
#include "measure/rule_check.hpp"
#include "report/formats.hpp"

namespace collsim {

/// What `compare` prints for logs with runs under rules. Without a platform there is no comparison.
std::string render_rule_check(const std::vector<CheckedRange>& ranges, const std::optional<Comparison>& comparison,
                              Format format);

/// A sentence for each range.
std::vector<std::string> sentences_of(const std::vector<CheckedRange>& ranges);

}  // namespace collsim

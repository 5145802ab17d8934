#pragma once

#include "calibration/measurement.hpp"
#include "tuning/promise.hpp"

namespace collsim {

enum class RuleOutcome { came, smaller, no_gain, unclear, slower, faster, unchanged, not_measured };
constexpr auto names_of(RuleOutcome /*tag*/) {
  return std::array{"came", "smaller", "no gain", "unclear", "slower", "faster", "unchanged", "not measured"};
}

/// The time without the rules over the time with them, less 1, and how far the repeats let that range.
struct MeasuredGain {
  double mean = 0;
  double low = 0;
  double high = 0;
};

/// What a rule file did to a range of sizes.
struct CheckedRange {
  std::string file;
  Promise promise;  ///< without an algorithm for sizes that no rule covers
  std::optional<MeasuredGain> measured;
  RuleOutcome outcome = RuleOutcome::not_measured;
};

/// For each job that was timed under rules: their ranges, and the sizes between those. Throws InputError.
std::vector<CheckedRange> check_rules(const Measurements& measurements);

}  // namespace collsim

#pragma once

#include "tuning/thresholds.hpp"

namespace collsim {

/// The sizes from one threshold up to the next.
struct Stretch {
  Bytes from;
  WinningInterval found;              ///< as the search left it
  std::optional<SizeRange> crossing;  ///< the two sizes between which the search put its start
};

/// What it would mean to serve a size as some stretch does.
struct StretchCosts {
  Bytes grain;
  std::function<Seconds(const Stretch&, Bytes)> cost;            ///< `never` if that must not be done
  std::function<Seconds(const Stretch&, Bytes)> cost_of_winner;  ///< whether or not a rule names it
  std::vector<Bytes> measured;  ///< sizes whose times are facts, and which rounding must not give to a slower choice
};

/// A range spans at least this factor.
constexpr double narrowest_range = 1.5;

/// Moves each threshold to a round number, and leaves no range narrower than `narrowest_range` that a neighbour or,
/// if `for_rules`, the library can take. docs/tuning.md gives the method.
void tidy(std::vector<Stretch>& stretches, Bytes largest, const StretchCosts& costs, double tolerance, bool for_rules);

}  // namespace collsim

#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim {

/// The algorithm that will really run, with all of its settings.
struct Plan {
  const Algorithm* algorithm = nullptr;
  Problem problem;
  std::string rule;  ///< by which a selector chose it; empty if it was asked for by name

  /// Both throw InputError, with a remedy, if the schedule is too large.
  void build(Builder& builder) const;
  Schedule schedule() const;
  /// What to change so that its schedule becomes smaller, to end an error with.
  std::string how_to_shrink() const;
};

/// Fills in default settings and follows selectors. Throws NotApplicable, with the reason.
Plan make_plan(const Algorithm& algorithm, Problem problem);

}  // namespace collsim

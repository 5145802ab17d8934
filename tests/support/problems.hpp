#pragma once

#include <optional>
#include <string>

#include "algorithms/plan.hpp"

namespace collsim::test {

/// A problem on a platform, given as YAML, with the library that the algorithm lists first.
Problem problem_for(const Algorithm& algorithm, const Call& call, const std::string& platform = "dgx-h100");

/// Pods that are each a torus with these axes, and have `per_node` consecutive chips on a node.
Machine torus_machine(const std::vector<int>& axes, int pods = 1, int per_node = 1);

/// Nothing if the algorithm does not apply; the test fails unless the refusal then says what it needs.
std::optional<Schedule> schedule_if_applicable(const Algorithm& algorithm, const Problem& problem);

}  // namespace collsim::test

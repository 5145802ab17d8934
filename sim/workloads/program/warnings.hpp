#pragma once

#include "schedule/program.hpp"
#include "sweep/points.hpp"
#include "workloads/program/steps.hpp"

namespace collsim {

/// A sentence for each key of a program that has no effect, or not the one that it seems to have.
std::vector<std::string> program_warnings(const Point& point, const std::vector<StepSpec>& specs,
                                          const Program& program);

}  // namespace collsim

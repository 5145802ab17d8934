#pragma once

#include "workloads/program/steps.hpp"

namespace collsim {

/// A sentence for each key of a program that has no effect, or not the one that it seems to have.
std::vector<std::string> program_warnings(const Request& request, const std::vector<StepSpec>& specs,
                                          const Schedule& schedule);

}  // namespace collsim

#pragma once

#include "workloads/training/layout.hpp"

namespace collsim::training {

/// The usual estimate of the most that a GPU of that stage holds at once; docs/training.md has the formulas.
Bytes memory_of(const ParallelLayout& layout, int stage);

}  // namespace collsim::training

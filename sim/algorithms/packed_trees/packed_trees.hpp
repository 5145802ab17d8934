#pragma once

#include <vector>

#include "algorithms/algorithm.hpp"

/// A schedule that is found for the machine: spanning trees, packed so that they load its links evenly.
/// docs/algorithms.md describes the method, and credits its parts.
namespace collsim::packed_trees {

std::vector<Algorithm> algorithms();

}  // namespace collsim::packed_trees

#pragma once

#include <vector>

#include "algorithms/algorithm.hpp"
#include "algorithms/packed_trees/packing.hpp"

namespace collsim::packed_trees {

/// Takes the packing with the shortest timetable, and sends its trees' slices on the library's lanes. Every lane
/// follows that one timetable, so none can wait for another in a cycle.
void write_on_lanes(Builder& b, const Problem& problem, const ArcGraph& graph,
                    const std::vector<TreePacking>& packings);

}  // namespace collsim::packed_trees

#pragma once

#include "algorithms/algorithm.hpp"
#include "algorithms/packed_trees/packing.hpp"

namespace collsim::packed_trees {

/// Sends the trees' slices on the library's lanes. Every lane follows one timetable, so none can wait for another in a
/// cycle.
void write_on_lanes(Builder& b, const Problem& problem, const ArcGraph& graph, const TreePacking& packing);

}  // namespace collsim::packed_trees

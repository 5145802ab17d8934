#pragma once

#include "algorithms/algorithm.hpp"
#include "algorithms/packed_trees/timetable.hpp"

namespace collsim::packed_trees {

/// Gives each connection enough of the library's lanes to keep up with the links, and deals its transfers to them.
/// Every lane follows the timetable's one order, so none can wait for another in a cycle.
void write_on_lanes(Builder& b, const Problem& problem, const TreePacking& packing, const Timetable& timetable);

}  // namespace collsim::packed_trees

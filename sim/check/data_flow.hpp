#pragma once

#include "check/holdings.hpp"

namespace collsim {

/// Follows every range symbolically, and holds the outputs against the collective's postcondition. Throws CheckError
/// on a wrong output, a read of unwritten memory, an access out of bounds, or two accesses that race.
void check_data_flow(const Schedule& schedule, const Order& order);

/// The same walk, without the postcondition, for holdings().
std::vector<BufferState> follow_data_flow(const Schedule& schedule, const Order& order);

}  // namespace collsim

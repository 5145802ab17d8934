#pragma once

#include "platform/platform.hpp"
#include "schedule/schedule.hpp"

namespace collsim {

/// Overwrites `route` with the links of an operation that the fabric's switches do (Traits::is_in_fabric): a tree from
/// the group's ranks up to the top switches for a reduction, and down from them for a multicast.
void find_aggregation_tree(const Schedule& schedule, const Platform& platform, const Operation& op, Route& route);

}  // namespace collsim

#pragma once

#include "platform/graph.hpp"

namespace collsim {

/// The switches that adaptive routing treats as one, such as the spines above the same leaves.
struct SwitchGroups {
  std::vector<int> groups;  ///< by switch, the number of one member; a leaf is alone in its group
  std::vector<Arc> arcs;    ///< from group to group
};

/// Level by level above the `leaves`, switches form a group if they are next to the same group below. If that would
/// shorten a path, the fabric is no fat tree, and each switch stays alone. The `arcs` are those between the leaves.
SwitchGroups group_switches(int switches, const std::vector<Arc>& arcs, const std::vector<int>& leaves);

}  // namespace collsim

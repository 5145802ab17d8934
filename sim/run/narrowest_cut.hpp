#pragma once

#include <optional>

#include "run/lower_bound.hpp"

namespace collsim {

/// For an allgather or a reduce-scatter on up to 128 ranks: the bound of Zhao, Maleki et al. ("ForestColl"). The blocks
/// of any set of ranks must cross every cut that parts it from another rank, and this is the cut where that takes
/// longest. Its latency is that of the shortest route across.
std::optional<LowerBound> narrowest_cut(const Call& call, const Platform& platform);

}  // namespace collsim

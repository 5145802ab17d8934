#pragma once

#include "algorithms/algorithm.hpp"
#include "algorithms/hierarchical/levels.hpp"

namespace collsim::hierarchy {

/// Allreduce, allgather or reduce-scatter, with every rank working on its own shard at each outer level.
void by_shards(Builder& b, const Problem& problem, const Grid& grid);

/// Allreduce, reduce or broadcast, with one rank acting for its whole group at the next level.
void by_leaders(Builder& b, const Problem& problem, const std::vector<Level>& levels);

}  // namespace collsim::hierarchy

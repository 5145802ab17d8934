#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim {

/// NVSHMEM's collectives and their selectors, and its put.
std::vector<Algorithm> nvshmem_algorithms();

namespace nvshmem {

/// In the order of NVSHMEM_BCAST_ALGO, from 1.
inline constexpr std::array broadcasts_by_number{"nvshmem-barrier", "nvshmem-hierarchical", "nvshmem-tree",
                                                 "nvshmem-flat"};

constexpr Bytes built_in_threshold = 16_KiB;
/// A team's scratch holds the payload and as many bytes of flags.
constexpr Bytes largest_ll_payload = 1'105'920_B;

/// Whether every node has equally many PEs, numbered consecutively.
bool is_block_placed(const Machine& machine);

/// The number of the LL tree that the library takes up to its threshold.
constexpr int automatic_tree(int pes, bool block_placed) { return pes > 32 && block_placed ? 2 : 3; }

}  // namespace nvshmem

}  // namespace collsim

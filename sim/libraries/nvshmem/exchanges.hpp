#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim::nvshmem {

/// The library's fcollect, as allgather, its alltoall and its barrier, with their selectors.
std::vector<Algorithm> exchange_algorithms();

}  // namespace collsim::nvshmem

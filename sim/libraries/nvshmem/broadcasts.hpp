#pragma once

#include "algorithms/algorithm.hpp"

// The library's broadcasts 1 to 4.
namespace collsim::nvshmem {

void put_and_barrier(Builder& b, const Problem& problem);
void hierarchical(Builder& b, const Problem& problem);
void tree(Builder& b, const Problem& problem);
void flat(Builder& b, const Problem& problem);

}  // namespace collsim::nvshmem

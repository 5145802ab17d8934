#pragma once

#include "libraries/nccl/schedules/search.hpp"

// NCCL's kernels for buffers that are registered as symmetric windows.
namespace collsim::nccl {

std::vector<Algorithm> symmetric_algorithms();

/// Nothing unless the buffers are so registered, and a kernel serves the call.
std::optional<Choice> symmetric_choice(const Problem& problem, const Search& search);

}  // namespace collsim::nccl

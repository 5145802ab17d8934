#pragma once

#include "libraries/nccl/schedules/method.hpp"
#include "libraries/nccl/schedules/search.hpp"

namespace collsim::rccl {

/// Of a ring or a tree, by RCCL's cost model.
Seconds estimate(nccl::Method method, const Problem& problem, const nccl::Search& search);

}  // namespace collsim::rccl

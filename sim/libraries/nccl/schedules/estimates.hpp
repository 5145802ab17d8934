#pragma once

#include "algorithms/algorithm.hpp"
#include "libraries/nccl/schedules/method.hpp"
#include "libraries/nccl/schedules/search.hpp"

namespace collsim::nccl {

/// Whether the library has that method for the collective, on this machine.
bool is_possible(Method method, const Problem& problem, const Search& search);

/// Whether it is possible, and has the problem's `protocol` or, if that is `auto`, one that the library considers.
bool is_candidate(Method method, const Problem& problem, const Search& search);

/// Whether the switch can work on the call's type, and for that many ranks.
bool suits_nvls(const Call& call);

/// How many hops the cost model counts for a ring.
int ring_steps(const Call& call);

/// By NVIDIA's cost model.
Seconds estimate(Method method, const Problem& problem, const Search& search);

}  // namespace collsim::nccl

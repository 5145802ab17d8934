#pragma once

#include "algorithms/algorithm.hpp"
#include "libraries/nccl/schedules/method.hpp"
#include "libraries/nccl/schedules/search.hpp"

namespace collsim::nccl {

/// Whether NCCL has that method for the collective, on this machine.
bool is_possible(Method method, const Problem& problem, const Search& search);

/// Whether the switch can work on the call's type, and for that many ranks.
bool suits_nvls(const Call& call);

/// Whether NCCL considers the method's protocol when none is forced.
bool is_enabled(Method method, const Search& search);

/// The time by which NCCL ranks its methods. It rests on nominal figures, and predicts nothing here.
Seconds estimate(Method method, const Problem& problem, const Search& search);

}  // namespace collsim::nccl

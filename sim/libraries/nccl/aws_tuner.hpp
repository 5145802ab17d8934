#pragma once

#include "libraries/nccl/schedules/method.hpp"
#include "libraries/nccl/schedules/search.hpp"

namespace collsim::nccl {

/// What the tuner in AWS's network plugin takes on p5 nodes; nothing where it leaves the choice to NCCL.
std::optional<Method> aws_tuner_choice(const Call& call, const Search& search);

}  // namespace collsim::nccl

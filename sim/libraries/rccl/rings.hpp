#pragma once

#include "libraries/nccl/schedules/search.hpp"

namespace collsim::rccl {

/// Gives the search RCCL's number of channels and, if the nodes are equal full meshes, rings that load all their links
/// alike. Other nodes keep the rings that the search found.
void plan_rings(nccl::Search& search, const Machine& machine);

}  // namespace collsim::rccl

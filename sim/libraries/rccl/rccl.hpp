#pragma once

#include "libraries/nccl/implementation.hpp"

/// AMD's port of NCCL, as of release 2.21 (docs/rccl.md).
namespace collsim::rccl {

const nccl::Implementation& implementation();

/// Those that NCCL lacks.
std::vector<Algorithm> algorithms();

}  // namespace collsim::rccl

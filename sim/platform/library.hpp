#pragma once

#include <array>

namespace collsim {

enum class Library { mpich, openmpi, nccl, nvshmem };
constexpr auto names_of(Library /*tag*/) { return std::array{"mpich", "openmpi", "nccl", "nvshmem"}; }

/// What the libraries cost on a machine; see software_stack.hpp.
struct SoftwareStack;

}  // namespace collsim

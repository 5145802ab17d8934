#include "algorithms/nvshmem/nvshmem.hpp"

namespace collsim {

std::vector<Algorithm> nvshmem_algorithms() { return {}; }

}  // namespace collsim

#include "algorithms/nccl/nccl.hpp"

namespace collsim {

std::vector<Algorithm> nccl_algorithms() { return {}; }

}  // namespace collsim

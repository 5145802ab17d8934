#include "algorithms/hierarchical/hierarchical.hpp"

namespace collsim {

std::vector<Algorithm> hierarchical_algorithms() { return {}; }

}  // namespace collsim

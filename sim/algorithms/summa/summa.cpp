#include "algorithms/summa/summa.hpp"

namespace collsim {

std::vector<Algorithm> summa_algorithms() { return {}; }

}  // namespace collsim

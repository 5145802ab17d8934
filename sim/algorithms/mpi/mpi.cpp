#include "algorithms/mpi/mpi.hpp"

namespace collsim {

std::vector<Algorithm> mpi_algorithms() {
  using namespace mpi;
  std::vector<Algorithm> all;
  for (const auto& family :
       {tree_algorithms(), allreduce_algorithms(), rabenseifner_algorithms(), alltoall_algorithms()})
    all.insert(all.end(), family.begin(), family.end());
  return all;
}

}  // namespace collsim

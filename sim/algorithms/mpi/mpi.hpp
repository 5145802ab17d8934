#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim {

/// The algorithms of MPICH and Open MPI.
std::vector<Algorithm> mpi_algorithms();

namespace mpi {

inline std::vector<Library> both_libraries() { return {Library::mpich, Library::openmpi}; }

std::vector<Algorithm> rabenseifner_algorithms();
std::vector<Algorithm> allreduce_algorithms();
std::vector<Algorithm> tree_algorithms();
std::vector<Algorithm> alltoall_algorithms();

}  // namespace mpi
}  // namespace collsim

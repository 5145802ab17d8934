#pragma once

#include <bit>
#include <cmath>

#include "algorithms/algorithm.hpp"

namespace collsim {

/// The algorithms of MPICH and Open MPI, and their selectors.
std::vector<Algorithm> mpi_algorithms();

namespace mpi {

inline std::vector<Library> both_libraries() { return {Library::mpich, Library::openmpi}; }
inline bool is_power_of_two(int ranks) { return std::has_single_bit(static_cast<unsigned>(ranks)); }

std::vector<Algorithm> reduce_algorithms();
std::vector<Algorithm> allreduce_algorithms();
std::vector<Algorithm> rabenseifner_algorithms();
std::vector<Algorithm> broadcast_algorithms();
std::vector<Algorithm> allgather_algorithms();
std::vector<Algorithm> reduce_scatter_algorithms();
std::vector<Algorithm> alltoall_algorithms();
std::vector<Algorithm> gather_algorithms();
std::vector<Algorithm> scatter_algorithms();
std::vector<Algorithm> barrier_algorithms();
std::vector<Algorithm> pair_algorithms();
std::vector<Algorithm> scan_algorithms();

/// Whether the ranks of every node are numbered consecutively.
bool has_consecutive_nodes(const Machine& machine);

/// What each library runs when nothing is forced.
Choice mpich_choice(const Problem& problem);
Choice openmpi_choice(const Problem& problem);

/// Fills in the collective of each entry.
std::vector<Algorithm> for_collective(Collective collective, std::vector<Algorithm> algorithms);

Condition element_per_rank_under_openmpi();

// The terms that most costs are made of.
inline double log_p(const CostTerms& t) { return std::log2(t.p); }
/// The bytes of all blocks but a rank's own.
inline double others(const CostTerms& t) { return (t.p - 1) / t.p * t.n; }

/// Of moving all blocks but one through a rank: in one step, in log2(p), and one at a time.
TextbookCost blocks_at_once();
TextbookCost blocks_by_doubling();
TextbookCost blocks_in_turn();

}  // namespace mpi
}  // namespace collsim

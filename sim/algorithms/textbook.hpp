#pragma once

#include <bit>
#include <cmath>

#include "algorithms/tree.hpp"
#include "core/powers.hpp"

namespace collsim::textbook {

/// The algorithms that papers and textbooks describe. A library says which of them it has, and where it departs.
std::vector<Algorithm> all_algorithms();

// A file for each of these.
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
std::vector<Algorithm> sendrecv_algorithms();
std::vector<Algorithm> scan_algorithms();
std::vector<Algorithm> gatherv_scatterv_algorithms();
// These two share the files of their even forms.
std::vector<Algorithm> allgatherv_algorithms();
std::vector<Algorithm> alltoallv_algorithms();

/// Fills in the collective of each entry.
std::vector<Algorithm> for_collective(Collective collective, std::vector<Algorithm> algorithms);

/// About how many operations a large plan would write, from building it for a few ranks. What each rank does must
/// grow as a + b log p + c p.
double forecast_operations(const Plan& plan);
/// Lets such an algorithm tell its size before it is built.
Algorithm with_size_forecast(Algorithm algorithm);

// The parts from which a library can make its own forms.

/// A broadcast down the tree, in segments if the settings have a `segment`.
void send_down(Builder& b, const Tree& tree, const Settings& settings);
/// A reduction up the tree. Nothing is copied beforehand, and a rank has at most two receives posted.
void reduce_up(Builder& b, const Tree& tree, const Settings& settings);
/// An allreduce in two stages, each by the algorithm of that name.
void reduce_and_broadcast(Builder& b, const Problem& problem, std::string_view algorithm);
/// A rank starts a `window` of sends and receives, or else all of them, and waits for them all.
void alltoall_in_batches(Builder& b, const Settings& settings, bool sends_empty);
void pairwise_alltoall(Builder& b, bool by_xor);
/// With `copies_back`, blocks arrive in a second buffer.
void bruck_alltoall(Builder& b, bool copies_back);
/// A gatherv or a scatterv.
void serve_from_root(Builder& b, Serving serving);
void dissemination(Builder& b);
void release_down(Builder& b, const Tree& tree);

// The terms that most costs are made of.

inline double log_p(const CostTerms& t) { return std::log2(t.p); }
/// One message of the whole vector.
inline double hop(const CostTerms& t) { return t.alpha + t.n * t.beta; }
/// The bytes of all blocks but a rank's own.
inline double others(const CostTerms& t) { return (t.p - 1) / t.p * t.n; }

/// Of moving all blocks but one through a rank: in one step, in log2(p), and one at a time.
TextbookCost blocks_at_once();
TextbookCost blocks_by_doubling();
TextbookCost blocks_in_turn();

}  // namespace collsim::textbook

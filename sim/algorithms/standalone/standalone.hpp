#pragma once

#include <string>
#include <vector>

#include "algorithms/algorithm.hpp"

/// Fixed algorithms from recent papers, which no library has. docs/algorithms.md credits them.
namespace collsim::standalone {

std::vector<Algorithm> algorithms();

// A file for each of these.
std::vector<Algorithm> circulant_algorithms();
std::vector<Algorithm> swing_algorithms();
std::vector<Algorithm> bine_algorithms();
std::vector<Algorithm> bucket_algorithms();

/// An entry for reduce-scatter, one for allgather, and last one for allreduce, which is the two in turn. Each has the
/// cost of moving p-1 blocks in log2(p) steps.
std::vector<Algorithm> in_three_forms(const Algorithm& algorithm);

/// `vector: large` or `small`, for an allreduce.
Parameter vector_parameter();
bool is_small_vector(const Problem& problem);

}  // namespace collsim::standalone

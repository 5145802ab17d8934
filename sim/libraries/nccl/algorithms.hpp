#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim {

/// NCCL's algorithms.
std::vector<Algorithm> nccl_algorithms();

/// Whether NCCL's cost table holds that pair, such as "nccl-ring" and "ll128", for the problem's call and machine when
/// NCCL_PROTO is unset. A tuner plugin can choose no other. The table has no entry for "nccl-p2p".
bool nccl_offers(const Problem& problem, const std::string& algorithm, const std::string& protocol);

/// What its cost model puts first, which is its choice unless a tuner or a special kernel comes before.
Choice nccl_cost_model_choice(const Problem& problem);

}  // namespace collsim

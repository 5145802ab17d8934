#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim {

/// The phase in which a tile travels to its phase owner, ahead of its broadcast.
constexpr std::string_view extra_hop_phase = "extra hop";

/// The routings of a distributed matrix product.
std::vector<Algorithm> summa_algorithms();

}  // namespace collsim

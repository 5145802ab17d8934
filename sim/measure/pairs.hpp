#pragma once

#include <utility>
#include <vector>

namespace collsim {

using HostPair = std::pair<int, int>;

/// Up to that many rounds of disjoint pairs, in which no two hosts meet twice and none sits out twice. The first round
/// pairs neighbours, which usually share a switch, and the later ones reach ever further.
std::vector<std::vector<HostPair>> rounds_of_pairs(int hosts, int rounds);

}  // namespace collsim

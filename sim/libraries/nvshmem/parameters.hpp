#pragma once

#include "algorithms/algorithm.hpp"

// What the registry's entries for the library's collectives have in common.
namespace collsim::nvshmem {

Parameter scope_parameter();
Parameter barrier_radix_parameter();
/// Of a selector.
Parameter nvls_parameter();

/// Whether every PE can load from and store to every other.
bool is_direct(const Machine& machine);
Condition multicast_condition();
/// That condition, unless the selector's `nvls` is off.
bool may_multicast(const Problem& problem);

/// The entry `nvshmem`, with the scope and the barrier's radix after these parameters.
Algorithm selector(std::vector<Parameter> parameters, std::function<Choice(const Problem&)> select);
/// Passes on those of the selector's settings that the algorithm has.
Choice choice_of(const std::string& algorithm, const Problem& problem, std::string rule);

/// For `expected_operations`.
double one_for_each_pair(const Plan& plan);

}  // namespace collsim::nvshmem

#pragma once

#include "algorithms/registry.hpp"

namespace collsim::mpi {

/// The forms of Open MPI's component HAN, which splits a collective into stages within nodes and among their leaders.
void add_han_algorithms(Registry& all);

/// Whether the platform's release runs HAN by default.
bool has_han(const SoftwareStack& software);

/// Nothing if the platform's release leaves the call to the component `tuned`.
std::optional<Choice> han_choice(const Problem& problem);

}  // namespace collsim::mpi

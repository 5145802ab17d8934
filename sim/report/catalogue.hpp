#pragma once

#include <string>
#include <vector>

#include "algorithms/algorithm.hpp"

namespace collsim {

/// What the symbols of an algorithm's cost mean.
constexpr const char* cost_legend =
    "A cost is the time on the platform ideal, for p ranks (a power of two) and a size of n bytes. A message costs "
    "alpha, a byte sent beta, and a byte reduced gamma.";

/// The names of what is built in, on one screen.
std::string catalogue_overview();

/// The algorithms that match every one of `filters`, each a collective, a library or an algorithm's name: what they do,
/// who has them, their parameters, when they apply and what they cost. Throws InputError if none does.
std::string algorithm_catalogue(const std::vector<std::string>& filters);

/// The name and the description of each built-in "platform" or "scenario".
std::string file_catalogue(const std::string& kind);

/// "mpich, openmpi", or nothing for an algorithm of no library.
std::string library_names(const Algorithm& algorithm);
std::string builtin_description(const std::string& name, const std::string& kind);

}  // namespace collsim

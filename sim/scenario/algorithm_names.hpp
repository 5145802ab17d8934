#pragma once

#include <optional>

#include "algorithms/algorithm.hpp"

namespace collsim {

/// The library that an algorithm's name begins with.
std::optional<Library> library_implied_by(const std::string& name);

/// Null if there is none. `default` is the library's selector, and for a matrix product what TiledArray does.
const Algorithm* algorithm_named(const std::string& name, Collective collective, Library library);

/// Null unless the library has its own algorithm of that name: `nccl-ring` for NCCL and `ring`.
const Algorithm* librarys_own(const std::string& name, Collective collective, Library library);

/// What to tell whoever wrote such a name.
std::string unknown_algorithm(const std::string& name, Collective collective, Library library);

}  // namespace collsim

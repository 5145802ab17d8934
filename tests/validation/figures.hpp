#pragma once

#include "samples.hpp"
#include "table.hpp"

namespace collsim::validation {

/// Throws InputError if a figure has no rows.
std::vector<Figure> figures_of(const Case& which, const Outcome& outcome);

}  // namespace collsim::validation

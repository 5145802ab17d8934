#pragma once

#include "algorithms/algorithm.hpp"
#include "analysis/result.hpp"

namespace collsim {

/// The textbook's symbols for this run. Alpha is the mean over its messages, with their overheads; beta is that of
/// its slowest message, shared out over the rails that it uses.
CostTerms cost_terms(const Observation& seen);

/// The formula with a value in place of each symbol.
std::string filled_in(const std::string& formula, const CostTerms& terms);

}  // namespace collsim

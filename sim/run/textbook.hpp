#pragma once

#include "algorithms/algorithm.hpp"
#include "run/observation.hpp"

namespace collsim {

/// The textbook's symbols for a run. Alpha is the mean over its messages, with their overheads. The textbook knows
/// only one beta, so they are given with that of the slowest message and of the fastest, over the rails in use.
struct TextbookTerms {
  CostTerms slowest;
  CostTerms fastest;
};

TextbookTerms textbook_terms(const Observation& seen);

/// The last rank's critical path, by what a formula has for each part of it.
struct TextbookPath {
  Seconds alpha;     ///< the messages' latency and overhead
  Seconds beta;      ///< their transfer and contention
  Seconds gamma;     ///< reduction
  Seconds left_out;  ///< arriving, entering the call, local copies and fences
};

/// The replay must be of one call, with its operations timed.
TextbookPath textbook_path(Observation seen);

/// The formula with a value in place of each symbol.
std::string filled_in(const std::string& formula, const CostTerms& terms);

}  // namespace collsim

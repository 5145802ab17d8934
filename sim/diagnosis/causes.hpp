#pragma once

#include "diagnosis/diagnosis.hpp"
#include "diagnosis/series.hpp"

namespace collsim {

/// Simulates the run with each of the usual faults that its platform can have, and holds the slowdown against the one
/// that was measured over `reference`. The closest is first. The run needs its `by_model`.
std::vector<TriedCause> try_causes(const TimedRun& run, const TimeBySize& reference);

/// For each fault of the library that the run's log admits to, a sentence on what it costs, unless that is little.
std::vector<std::string> admitted_faults(const TimedRun& run);

}  // namespace collsim

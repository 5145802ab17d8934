#pragma once

#include "diagnosis/diagnosis.hpp"
#include "diagnosis/series.hpp"

namespace collsim {

/// Simulates the run with each of the usual faults that its platform can have, and holds the slowdown against the one
/// that was measured over `reference`. The closest is first. The run needs its `by_model`.
std::vector<TriedCause> try_causes(const TimedRun& run, const TimeBySize& reference);

}  // namespace collsim

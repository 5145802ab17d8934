#pragma once

#include "report/traced_run.hpp"

namespace collsim {

/// Throws InputError, before anything is replayed, if the point's trace would be too large. Also throws as prepare().
void require_traceable(const Request& point);

/// One call in Chrome's trace format: a process for each rank and one for the critical path, and an arrow for each
/// message. Throws InputError if it would be too large for a viewer.
std::string chrome_trace(const TracedRun& traced);
/// The same for a training step, whose figures must have their activities.
std::string chrome_trace(const TrainingFigures& step);

}  // namespace collsim

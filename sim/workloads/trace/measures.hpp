#pragma once

#include "engine/timeline.hpp"
#include "workloads/trace/figures.hpp"
#include "workloads/trace/recording.hpp"

namespace collsim::trace {

/// From the first rank's entry into a step to the last GPU event, as a mean over the steps.
Seconds step_time(const Recording& recording, const Timeline& timeline);

TraceFigures figures_of(const Recording& recording, const Timeline& timeline);

}  // namespace collsim::trace

#pragma once

#include "core/json.hpp"
#include "report/traced_run.hpp"

namespace collsim {

/// What the page draws of one point (the type Pictures in page/types.js): its timeline, critical path, load, traffic
/// and links. It merges ranks and times where it must, so that its size is bounded, and says so in `notes`.
Json picture_data(const TracedRun& traced);

}  // namespace collsim

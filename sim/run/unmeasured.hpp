#pragma once

#include "workloads/result.hpp"

namespace collsim {

/// Sentences on what the logs of a fitted platform did not measure of a run, and how much that matters. They are the
/// same for all runs with the same cause. A stock platform gets none.
std::vector<std::string> warnings_of_unmeasured(const PlatformSpec& spec, const Result& result);

}  // namespace collsim

#pragma once

#include "report/study.hpp"

namespace collsim {

/// One call in Chrome's trace format: a process for each rank and one for the critical path, and an arrow for each
/// message. Throws InputError if it would be too large for a viewer.
std::string chrome_trace(const Study& study);

}  // namespace collsim

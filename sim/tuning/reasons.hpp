#pragma once

#include "tuning/time_cache.hpp"

namespace collsim {

/// Why the faster of two points of `times` changes between those two sizes, if a limit or a protocol causes that.
/// Empty if their curves just cross.
std::string reason_for_threshold(TimeCache& times, size_t below, size_t above, SizeRange crossing);

}  // namespace collsim

#pragma once

#include <algorithm>

#include "schedule/schedule.hpp"

namespace collsim {

/// Whether some of its operations stand for a pipeline of chunks.
inline bool has_streams(const Schedule& schedule) {
  return std::ranges::any_of(schedule.traits, [](const Traits& traits) { return traits.stream != nullptr; });
}

}  // namespace collsim

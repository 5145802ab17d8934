#pragma once

#include <optional>
#include <string>

#include "schedule/call.hpp"

namespace collsim {

/// Whether the rank's buffers overlap in another way than exactly in place.
bool overlaps_partly(const Call& call, Rank rank);

/// If any rank's buffers overlap partly: names the overlap, and the legal offsets of each rank.
std::optional<std::string> layout_fault(const Call& call);

}  // namespace collsim

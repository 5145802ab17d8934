#pragma once

namespace collsim {

/// For an algorithm that can tell its size before it is built. Throws InputError if that many operations are past
/// the limit, or cannot fit in this computer's memory.
void require_room_for(double operations);

}  // namespace collsim

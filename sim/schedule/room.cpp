#include "schedule/room.hpp"

#include <fmt/core.h>

#include "core/resources.hpp"
#include "schedule/schedule.hpp"

namespace collsim {

void require_room_for(double operations) {
  // What the leanest run takes, so that none is refused that would have fitted.
  constexpr Bytes per_operation = 120_B;
  constexpr const char* remedy = "use fewer ranks, or an algorithm with fewer messages";
  if (operations > max_operations)
    throw InputError(
        fmt::format("the schedule would have about {:.0f} million operations, and the limit is {} million; {}",
                    operations / 1e6, max_operations / 1'000'000, remedy));
  static const Bytes memory = total_memory();
  if (const Bytes needed = per_operation * static_cast<int64_t>(operations); needed > memory)
    throw InputError(fmt::format("the run would need over {} of memory, and may have only {}; {}", to_string(needed),
                                 to_string(memory), remedy));
}

}  // namespace collsim
